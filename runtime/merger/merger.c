#include "runtime/merger/merger.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/system/file.h"
#include "paraver-writer/merge.h"
#include "profile/files.h"
#include "spool/folder.h"

static void write_profile(const struct merger_task *task, void (*say)(const char *message))
{
	struct profile_paths paths = {0};
	char message[4 * PATH_MAX];
	size_t size;
	struct profile *profile = profile_new(NULL);
	struct snapshot_header *header = snapshot_read(task->file, &size);
	int error = !header ? errno : !profile ? ENOMEM : profile_combine(profile, header + 1, size) ? 0 : EIO;
	for (const char *const *other = task->other_files; *other && !error; other++) {
		struct snapshot_header *child = snapshot_read(*other, &size);
		if (!child || !profile_combine(profile, child + 1, size))
			profile_add_note(profile, "the profile of a child process could not be read, and is left out");
		free(child);
	}
	if (header && !error)
		error = profile_publish(profile, task->output, *task->replaces, header->run, &paths);
	profile_free(profile);
	free(header);
	const char *text = file_below(task->start_folder, paths.text.text);
	if (error)
		snprintf(message, sizeof message, "cannot write %s: %s. The spool is kept; finish with: %s",
		         *text ? text : "the profile", strerror(error),
		         spool_merge_command(file_below(task->start_folder, task->spool), NULL).text);
	else
		snprintf(message, sizeof message, "wrote %s and %s.", text,
		         file_below(task->start_folder, paths.json.text));
	say(message);
	if (!error)
		unlink(task->file);
	for (const char *const *other = task->other_files; *other && !error; other++)
		unlink(*other);
}

void merger_run(const struct merger_task *task, struct transport *transport, int threads,
                void (*say)(const char *message), bool shows_progress)
{
	const char *end_time = getenv("SLURM_JOB_END_TIME");
	size_t others = 0;
	while (task->other_files[others])
		others++;
	struct merge_file files[1 + others];
	for (size_t i = 0; i <= others; i++)
		files[i] = (struct merge_file){.path = i ? task->other_files[i - 1] : task->file};
	struct merge_request request = {
		.files = files,
		.file_count = task->file ? 1 + others : 0,
		.spool = task->spool,
		.shown_spool = file_below(task->start_folder, task->spool),
		.say = say,
		.hides_progress = !shows_progress,
		.output = task->output,
		.shown_from = task->start_folder,
		.replace = *task->replaces,
		.all_ranks_are_here = true,
		.spares_disk = true,
		.deadline = end_time ? strtoull(end_time, NULL, 10) : 0,
	};
	if (transport)
		merge_run(transport, &request);
	else if (task->file && task->file[file_stem(task->file, SNAPSHOT_SUFFIX)])
		write_profile(task, say);
	else
		merge_run_threads(&request, threads);
}
