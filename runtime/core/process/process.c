#include "runtime/core/process/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/system/file.h"
#include "base/system/job_environment.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/modes/digest.h"
#include "runtime/core/process/fork.h"
#include "runtime/core/process/merging.h"
#include "runtime/core/process/placement.h"
#include "runtime/core/process/plugins.h"
#include "runtime/core/process/state.h"
#include "runtime/core/record/block.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/unwind/image.h"
#include "runtime/libc/libc.h"

struct process_state state;
_Atomic unsigned recording_ignored;
_Atomic unsigned recording_muted;

const char *state_shown(const char *path)
{
	return file_below(state.start_folder, path);
}

void state_stop(enum cut_short why)
{
	if (state.phase == PHASE_STOPPED)
		return;
	state.phase = PHASE_STOPPED;
	recording_ignored = ~0U;
	if (rows_first())
		rows_first()->slot.end = (struct spool_end){clock_instant(), why};
	for (struct thread *thread = rows_first(); thread; thread = thread->next)
		thread->attention = true;
}

/* Joins a folder, a name and a suffix, unless the name is absolute. */
static bool make_path(char path[PATH_MAX], const char *folder, const char *name, const char *suffix)
{
	char joined[PATH_MAX];
	int length = snprintf(joined, sizeof joined, "%s%s%s%s", *name == '/' ? "" : folder, *name == '/' ? "" : "/",
	                      name, suffix);
	memcpy(path, joined, sizeof joined);
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';)
		path[--end] = '\0';
	return length < PATH_MAX;
}

/* The program may change its folder later. */
static bool choose_paths(void)
{
	const char *output = state.settings.output, *spool = state.settings.spool;
	char folder[PATH_MAX];
	struct stat status;
	if (!getcwd(state.start_folder, sizeof state.start_folder))
		strcpy(state.start_folder, ".");

	bool fits = make_path(state.output, state.start_folder, output, "");
	state.replace = *output && output[strlen(output) - 1] != '/' &&
	                !(stat(state.output, &status) == 0 && S_ISDIR(status.st_mode));
	if (!state.replace)
		fits &= make_path(state.output, state.output, state.program, ".prv");
	file_folder(state.output, folder, sizeof folder);
	return fits && (*spool ? make_path(state.spool, state.start_folder, spool, "")
	                       : make_path(state.spool, folder, state.program, ".spool"));
}

static void complain(const char *message)
{
	say_once(message, "%s", message);
}

void state_start_run(struct spool_instant start)
{
	struct spool_process *identity = &state.identity;
	identity->pid = (uint32_t)getpid();
	identity->start = start;
	state.own_run = hash_word(hash_word(identity->clock, identity->pid), start.ns) >> 1;
	if (!identity->ranks)
		identity->run = state.own_run;
}

void state_tag_output(const char *tag)
{
	const char *suffix = state.output[file_stem(state.output, ".prv.gz")] ? ".prv.gz" : ".prv";
	size_t stem = file_stem(state.output, suffix);
	snprintf(state.output + stem, sizeof state.output - stem, ".%s%s", tag, suffix);
	state.replace = false;
}

/* The function of this name, if a library in LD_PRELOAD has the one that the process uses. */
static void *find_preloaded(const char *name)
{
	struct image image;
	void *function = dlsym(RTLD_DEFAULT, name);
	const char *file = function && image_find(function, &image) ? basename(image.name) : "";
	dlerror();
	return *file && strstr(getenv("LD_PRELOAD"), file) && !strstr(file, "libtracecc") ? function : NULL;
}

static void start(void *unused)
{
	(void)unused;
	/* The C library's functions that are called here may be the program's own, and traced. */
	recording_ignored = ~0U;
	say_note_standard_error();
	if (preload_declines && preload_declines()) {
		state.finished = true;
		state_stop(CUT_STOPPED);
		return;
	}
	struct hold hold;
	hold_begin(&hold);
	state.files_are_preloaded = getenv("LD_PRELOAD") && libc_adopt(find_preloaded);
	merging_prepare();
	struct job_environment launch = job_environment_read();
	struct spool_process *identity = &state.identity;
	*identity = (struct spool_process){.run = launch.job >> 1, .rank = launch.rank, .ranks = launch.ranks};
	state.node_ranks = launch.node_ranks;
	settings_read(&state.settings, complain);

	gethostname(state.host, sizeof state.host - 1);
	snprintf(state.program, sizeof state.program, "%s",
	         *program_invocation_short_name ? program_invocation_short_name : "trace");
	struct spool_instant now = clock_start(state.settings.clock == CLOCK_CHOICE_POSIX);
	identity->clock = clock_identity(state.host);
	state_start_run(now);

	recording_muted = state.settings.record & RECORD_LIBC && !(state.settings.record & RECORD_MPI) ? MUTED_MPI : 0;
	recording_ignored = ~(state.settings.record | (recording_muted ? RECORD_MPI : 0));
	if (!choose_paths()) {
		say_once("stopped", "the path of the output or the spool is too long; nothing is recorded.");
		state_stop(CUT_STOPPED);
	}
	if (state.settings.mode == MODE_BURST)
		digest_burst_ns = state.settings.burst ? state.settings.burst : 1;
	if (state.settings.mode == MODE_OFF)
		state_stop(CUT_STOPPED);
	observer_add(&placement_observer);
	fork_watch();
	hold_end(&hold);
}

static void start_aside(void)
{
	own_stack_run(start, NULL);
}

const struct settings *process_settings(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_aside);
	return &state.settings;
}

__attribute__((constructor(101))) static void start_early(void)
{
	plugins_load();
}

bool process_has_begun(void)
{
	return rows_first();
}

void observer_add(struct observer *observer)
{
	observer->next = state.observers;
	state.observers = observer;
}

uint32_t process_rank(void)
{
	return state.identity.rank;
}

uint32_t process_ranks(void)
{
	return state.identity.ranks ? state.identity.ranks : 1;
}

/* What one event costs here, with its counters, for the analyzer's estimate of the overhead. */
static void note_event_cost(void)
{
	enum { SAMPLES = 64, ATTEMPTS = 8 };
	uint64_t least = UINT64_MAX;
	const struct observer *observer = state.observers;
	while (observer && !observer->rehearse)
		observer = observer->next;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		volatile uint64_t readings[SAMPLES + 1];
		for (int i = 0; i <= SAMPLES; i++)
			readings[i] = observer ? observer->rehearse(clock_ticks()) : clock_ticks();
		least = readings[SAMPLES] - readings[0] < least ? readings[SAMPLES] - readings[0] : least;
	}
	struct hold hold;
	hold_lock(&hold);
	double ticks = (double)least / SAMPLES + block_write_cost();
	hold_unlock(&hold);
	definition_note(TRACE_EVENT_COST_NOTE "%.0f ns", ticks / clock_ticks_per_ns());
}

void process_finish_sources(void)
{
	static _Atomic bool has_finished;
	if (atomic_exchange(&has_finished, true))
		return;
	for (const struct observer *observer = state.observers; observer; observer = observer->next)
		if (observer->finish)
			observer->finish();
}

/* Threads that are still running may add to their blocks for a moment, beyond the words that are taken here. */
static void end_recording(void *unused)
{
	(void)unused;
	process_finish_sources();
	struct thread *self = thread_acquire_unsettled();
	if (self)
		thread_attend(self);
	thread_exclude();
	if (state.phase == PHASE_RECORDING && !state.follows)
		note_event_cost();

	struct hold hold;
	hold_lock(&hold);
	state_stop(state.exits_early ? CUT_EXITED : 0);
	hold_unlock(&hold);
	bool spooled = spool_path() && rows_first();
	for (struct thread *thread = rows_first(); thread; thread = thread->next)
		spooled &= digest_finish(thread);

	hold_lock(&hold);
	for (struct thread *thread = rows_first(); thread; thread = thread->next)
		spooled = spooled && rows_spool(thread, true) && thread_spool_missed(thread);
	if (spooled)
		spool_close(&rows_first()->slot.end);
	hold_unlock(&hold);
}

void process_end_recording(void)
{
	static _Atomic bool has_ended;
	process_settings();
	if (!state.finished && !atomic_exchange(&has_ended, true))
		own_stack_run(end_recording, NULL);
}
