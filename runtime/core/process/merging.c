#include "runtime/core/process/merging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/system/library.h"
#include "runtime/core/files/last_out.h"
#include "runtime/core/files/paths.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/modes/profile_mode.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/ranks.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/child.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/unwind/image.h"
#include "runtime/libc/libc.h"
#include "runtime/libc/system_call.h"
#include "runtime/merger/merger.h"
#include "spool/folder.h"

static char merger_path[PATH_MAX];
static bool files_are_preloaded; /* a library in LD_PRELOAD stands between us and the file system */
static bool is_at_exit;

static const char *const no_files[] = {NULL};
const char *const *merging_deferred;

/* Returns the function that the process uses by this name, if a library in LD_PRELOAD defines it; else NULL. */
static void *find_preloaded(const char *name)
{
	struct image image;
	void *function = dlsym(RTLD_DEFAULT, name);
	const char *file = function && image_find(function, &image) ? basename(image.name) : "";
	dlerror();
	const char *preloaded = getenv("LD_PRELOAD");
	return *file && preloaded && strstr(preloaded, file) && !strstr(file, "libtracecc") ? function : NULL;
}

void merging_prepare(void)
{
	files_are_preloaded = getenv("LD_PRELOAD") && libc_adopt(find_preloaded);
	if (!library_find(MERGER_PROGRAM, merger_path) || *merger_path != '/')
		*merger_path = '\0';
}

static void say_line(const char *message)
{
	say("%s", message);
}

static void say_how_to_finish(const char *why)
{
	say("%s, so the spool is kept; finish with: %s", why,
	    spool_merge_command(paths_shown(paths.spool), paths.replaces ? paths_shown(paths.output) : NULL).text);
}

static struct merger_task task_for(const char *file)
{
	return (struct merger_task){file,
	                            paths.spool,
	                            paths.output,
	                            paths.start_folder,
	                            paths.replaces ? "replace" : "",
	                            merging_deferred ? merging_deferred : no_files};
}

/* In a child. A tool in LD_PRELOAD would report on the merger too, so that variable is passed on only if the tool
 * provides our files. */
static int exec_merger(void *file)
{
	size_t count = 0;
	while (__environ && __environ[count])
		count++;
	const char *variables[count + 1], **next = variables;
	for (size_t i = 0; i < count; i++)
		if (files_are_preloaded || strncmp(__environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
			*next++ = __environ[i];
	*next = NULL;

	if (!say_can_be_heard())
		SYSTEM_CALL(SYS_close, STDERR_FILENO);
	/* Fill descriptors 0 to 2, or one of the merger's files would become its standard error. */
	for (long fd = 0; fd >= 0 && fd <= STDERR_FILENO;)
		fd = SYSTEM_CALL(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
#ifdef SYS_close_range
	SYSTEM_CALL(SYS_close_range, STDERR_FILENO + 1, ~0U);
#endif
	struct merger_task task = task_for(file);
	for (count = 0; task.other_files[count];)
		count++;
	const char *first[] = {merger_path, task.file, task.spool, task.output, task.start_folder, task.replaces};
	const char *words[sizeof first / sizeof *first + count + 1];
	memcpy(words, first, sizeof first);
	memcpy(words + sizeof first / sizeof *first, task.other_files, (count + 1) * sizeof *words);
	SYSTEM_CALL(SYS_execve, merger_path, words, variables);
	*merger_path = '\0';
	return EXIT_FAILURE;
}

/* In a child, for a program that is static or was copied away from the installation. */
static int merge_in_own_memory(void *file)
{
	struct merger_task task = task_for(file);
	merger_run(&task, NULL, 1, say_line, say_can_be_heard());
	return EXIT_SUCCESS;
}

static void merge_in_child(const char *file)
{
	bool has_spoken = *merger_path && child_run(exec_merger, (void *)file);
	if (!*merger_path)
		has_spoken = child_can_allocate() && child_run(merge_in_own_memory, (void *)file);
	if (!has_spoken && access(file, F_OK) == 0)
		say_how_to_finish("the merge did not finish");
}

static bool note_leftover(const char *events, void *found)
{
	*(bool *)found = !spool_in_use(events);
	return !*(bool *)found;
}

static void merge(struct transport *transport)
{
	struct merger_task task = task_for(spool_readable_path());
	if (!is_at_exit)
		merger_run(&task, transport, 0, say_line, say_can_be_heard());
	else if (task.file)
		merge_in_child(task.file);

	bool leftover = false;
	if (task.file && access(spool_path(), F_OK) != 0 && spool_tidy() && !this_process.is_follower)
		spool_folder_visit(paths.spool, note_leftover, &leftover);
	if (leftover)
		say("%s still holds an earlier run; merge it with: %s", paths_shown(paths.spool),
		    spool_merge_command(paths_shown(paths.spool), NULL).text);
}

/* Returns the files of the other ranks, or NULL if this rank cannot see them all. */
static const char **receive_files(struct transport *transport, int ranks)
{
	const char **files = (const char **)calloc((size_t)ranks, sizeof *files);
	bool sees_all = files && spool_path() && ranks <= SPOOL_MOST_SHARED;
	for (int rank = 0, count = 0; transport && rank < ranks; rank++) {
		char path[PATH_MAX] = "";
		if (rank != transport->rank)
			ranks_pass(transport, rank, path, sizeof path, false);
		if (*path && sees_all)
			sees_all = access(path, R_OK) == 0 && (files[count++] = strdup(path));
	}
	for (size_t i = 0; !sees_all && files && files[i]; i++)
		free((void *)files[i]);
	if (!sees_all)
		free((void *)files);
	return sees_all ? files : NULL;
}

/* If any rank cannot wait for a merge, returns true, and one such rank takes the job's files for its exit. */
static bool defer(struct transport *transport, bool cannot_wait)
{
	int self = transport ? transport->rank : 0, ranks = transport ? transport->size : 1;
	int leader = (int)ranks_reduce(transport, (uint64_t)(cannot_wait ? self : ranks), REDUCE_MIN);
	if (leader == ranks || !ranks_reduce(transport, spool_path() != NULL, REDUCE_MAX))
		return false;
	spool_share();
	char path[PATH_MAX] = "";
	if (self != leader)
		ranks_pass(transport, leader, strncpy(path, spool_path() ? spool_path() : "", sizeof path - 1),
		           sizeof path, true);
	else if (!(merging_deferred = receive_files(transport, ranks)))
		say_how_to_finish("MPI_Finalize was called during exit, while other threads run");
	return true;
}

/* Of the run's processes that share a spool folder, only the first to get here tells the user. */
static void skip(const char *why)
{
	const char *file = spool_path() ? spool_path() : profile_mode_leave(is_at_exit);
	if (!file)
		return;
	if (this_process.id.ranks > 1) {
		int fd = open(spool_left_path(file, this_process.id.run).text, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC,
		              0666);
		if (fd < 0 && errno == EEXIST)
			return;
		if (fd >= 0)
			close(fd);
	}
	say_how_to_finish(why);
}

static void merge_if_last(const char *why_alone)
{
	bool is_first;
	if ((merging_deferred = last_out_sign(&is_first)))
		merge(NULL);
	else if (is_first)
		say("%s, so the rank that ends last writes the trace; if none does, finish with: %s", why_alone,
		    spool_merge_command(paths_shown(paths.spool), paths.replaces ? paths_shown(paths.output) : NULL)
		            .text);
}

static void finish(void *context)
{
	const struct job_end *end = context;
	struct transport *transport = end->transport;
	bool is_whole_job = transport || this_process.id.ranks <= 1;
	const char *snapshot = is_whole_job && is_at_exit ? profile_mode_leave(true) : NULL;
	if (snapshot) {
		merge_in_child(snapshot);
		spool_tidy();
	} else if (is_whole_job && !is_at_exit) {
		profile_mode_finish(transport);
	}

	if (merging_deferred)
		merge(NULL);
	else if (!ranks_reduce(transport, recording_settings.merge, REDUCE_MIN))
		skip("TRACECC_MERGE is off");
	else if (!is_whole_job && end->last_merges && spool_path() && !recording_settings.solo)
		merge_if_last(end->why_alone);
	else if (!is_whole_job)
		skip(recording_settings.solo ? "TRACECC_SOLO is set" : end->why_alone);
	else if (!defer(transport, end->cannot_wait))
		merge(transport && transport->size > 1 ? transport : NULL);
}

void merging_finish(struct job_end end)
{
	is_at_exit = end.is_at_exit;
	recording_is_finished = true;
	say_held(end.transport);
	own_stack_run(finish, &end);
}
