#include "runtime/core/merging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "paraver-writer/merge.h"
#include "paraver-writer/spool_folder.h"
#include "runtime/core/say.h"
#include "runtime/core/spool.h"
#include "runtime/core/state.h"
#include "runtime/modes/profile_job.h"

static void say_line(const char *message)
{
	say("%s", message);
}

/* The first process of the run to get here speaks for all that share its folder. */
void merging_skip(const char *why)
{
	const char *file = spool_path() ? spool_path() : profile_job_leave();
	if (!file)
		return;
	if (state.identity.ranks > 1) {
		int fd = open(spool_left_path(file, state.identity.run).text, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC,
		              0666);
		if (fd < 0 && errno == EEXIST)
			return;
		if (fd >= 0)
			close(fd);
	}
	say("%s, so the spool is kept; finish with: %s", why,
	    spool_merge_command(state_shown(state.spool), state.replace ? state_shown(state.output) : NULL).text);
}

static bool note_leftover(const char *events, void *found)
{
	*(bool *)found = !spool_in_use(events);
	return !*(bool *)found;
}

void merging_run(struct transport *transport)
{
	const char *end_time = getenv("SLURM_JOB_END_TIME");
	struct merge_file file = {.path = spool_readable_path()};
	struct merge_request request = {
		.files = &file,
		.file_count = file.path != NULL,
		.spool = state.spool,
		.shown_spool = state_shown(state.spool),
		.say = say_line,
		.output = state.output,
		.shown_from = state.start_folder,
		.replace = state.replace,
		.all_ranks_are_here = true,
		.deadline = end_time ? strtoull(end_time, NULL, 10) : 0,
	};
	enum merge_outcome outcome = transport ? merge_run(transport, &request) : merge_run_threads(&request, 0);

	bool leftover = false;
	if (file.path && outcome == MERGE_DONE && spool_tidy() && state.identity.rank == 0)
		spool_folder_visit(state.spool, note_leftover, &leftover);
	if (leftover)
		say("%s still holds an earlier run; merge it with: %s", request.shown_spool,
		    spool_merge_command(request.shown_spool, NULL).text);
}

void merging_combine_profiles(struct transport *transport)
{
	profile_job_finish(transport);
}
