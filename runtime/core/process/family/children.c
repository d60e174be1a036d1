#include "runtime/core/process/family/children.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/file.h"
#include "profile/files.h"
#include "runtime/core/files/paths.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/process/family/fork.h"
#include "runtime/core/record/pause.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/pages.h"
#include "spool/folder.h"
#include "tracerun/protocol/protocol.h"

/* The list holds the name of each child's file, in a record of this size. */
enum { RECORD_BYTES = NAME_MAX + 1 };

static uint64_t parent_run;         /* 0 if each child writes its own trace */
static pid_t expecting;             /* the process whose forked children may record; -1 once one has refused */
static bool was_started_as_program; /* and has not begun */

/* A merge of the run removes this file. */
static struct spool_path list_path(void)
{
	char any_file[PATH_MAX];
	paths_in_spool(any_file, SPOOL_EVENTS_SUFFIX);
	return spool_left_path(any_file, parent_run);
}

static bool create_list(void)
{
	int list = spool_make_folder() ? -1 : open(list_path().text, O_CREAT | O_WRONLY | O_CLOEXEC, 0666);
	return list >= 0 && close(list) == 0;
}

const char *children_expect(void)
{
	static char variable[sizeof TRACERUN_PARENT + 32 + PATH_MAX];
	char text[sizeof variable];
	struct thread *thread = thread_acquire();
	if (!thread) {
		expecting = -1;
		return NULL;
	}
	/* A window opens and closes in one process only. */
	bool can_record = recording_settings.window.kind == WINDOW_ALL &&
	                  ranges_hold(&recording_settings.ranks, this_process.id.rank);
	if (!can_record && !expecting)
		definition_note("child processes are not traced, since TRACECC_WINDOW or TRACECC_RANKS is set");
	thread_release(thread);

	HOLD(&core_lock);
	if (!this_process.is_child) {
		parent_run = this_process.has_joined || !can_record ? 0 : this_process.own_run;
		parent_run = parent_run && create_list() ? parent_run : 0;
	}
	expecting = can_record ? getpid() : -1;
	snprintf(text, sizeof text, TRACERUN_PARENT "=%" PRIu64 ":%s", parent_run, paths.spool);
	if (strcmp(text, variable) != 0) /* another thread may be reading it */
		memcpy(variable, text, strlen(text) + 1);
	return can_record ? variable : NULL;
}

void children_find_parent(void)
{
	char *value = getenv(TRACERUN_PARENT), *colon;
	if (!value || !preload_declines || recording_phase == PHASE_STOPPED)
		return;
	parent_run = strtoull(value, &colon, 10);
	if (parent_run && *colon)
		snprintf(paths.spool, sizeof paths.spool, "%s", colon + 1);
	was_started_as_program = recording_is_finished = true;
	recording_stop(CUT_STOPPED);
}

bool children_is_waiting(void)
{
	return was_started_as_program || (expecting > 0 && expecting != getpid() && recording_phase == PHASE_STOPPED);
}

/* Returns the child's number, from 1; 0 if there is no list. */
static uint32_t join_list(void)
{
	char path[PATH_MAX], record[RECORD_BYTES] = "";
	paths_in_spool(path, rows_mode->has_trace ? SPOOL_EVENTS_SUFFIX : SNAPSHOT_SUFFIX);
	snprintf(record, sizeof record, "%s", basename(path));
	int list = parent_run ? open(list_path().text, O_WRONLY | O_CLOEXEC) : -1;
	if (list < 0)
		return 0;
	struct stat status;
	fcntl(list, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
	bool has_joined = fstat(list, &status) == 0 && status.st_size / RECORD_BYTES < SPOOL_MOST_SHARED &&
	                  file_write(list, record, sizeof record, (uint64_t)status.st_size) == 0;
	close(list);
	return has_joined ? (uint32_t)(status.st_size / RECORD_BYTES) + 1 : 0;
}

bool children_begin(void)
{
	if (!children_is_waiting() || !fork_adopt_child())
		return false;
	struct hold hold = hold_begin(NULL);
	was_started_as_program = false;
	expecting = getpid();
	thread_forget();
	rows_forget();
	observer_forget_all();
	pause_set(PAUSE_PROGRAM, false);
	pause_log.count = 0;

	this_process.id.ranks = this_process.node_ranks = 0;
	identity_start_run(clock_instant());
	this_process.id.rank = join_list();
	this_process.is_child = this_process.is_follower = this_process.id.rank;
	this_process.has_joined = false;
	if (this_process.is_child)
		this_process.id.run = parent_run;
	paths_tag_output("child");

	recording_is_finished = false;
	recording_phase = PHASE_READY;
	recording_ignored = ~(recording_settings.record & (RECORD_USER | RECORD_PYTHON | RECORD_LIBC));
	hold_end(&hold);
	struct thread *thread = thread_acquire();
	if (thread)
		thread_release(thread);
	return thread;
}

bool children_parent_merges(void)
{
	return this_process.is_child && access(list_path().text, F_OK) == 0;
}

const char *const *children_files(void)
{
	struct stat status;
	int list = parent_run == this_process.own_run ? open(list_path().text, O_RDONLY | O_CLOEXEC) : -1;
	if (list < 0)
		return NULL;
	unlink(list_path().text);
	size_t listed = fstat(list, &status) == 0 ? (size_t)status.st_size / RECORD_BYTES : 0, count = 0;
	size_t room = strlen(paths.spool) + 1 + RECORD_BYTES;
	const char **files = pages_resize(NULL, (listed + 1) * (sizeof *files + room));
	for (size_t i = 0; files && i < listed; i++) {
		char name[RECORD_BYTES] = "", *path = (char *)(files + listed + 1) + count * room;
		file_read(list, name, sizeof name - 1, i * RECORD_BYTES);
		snprintf(path, room, "%s/%s", paths.spool, name);
		if (*name && access(path, R_OK) == 0 && !spool_in_use(path))
			files[count++] = path;
	}
	close(list);
	return count ? files : NULL;
}
