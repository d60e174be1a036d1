#include "runtime/core/process/process.h"

#include <link.h>
#include <pthread.h>

#include "runtime/core/files/paths.h"
#include "runtime/core/files/spool.h"
#include "runtime/core/modes/burst.h"
#include "runtime/core/modes/profile_mode.h"
#include "runtime/core/modes/trace.h"
#include "runtime/core/process/family/children.h"
#include "runtime/core/process/family/fork.h"
#include "runtime/core/process/merging.h"
#include "runtime/core/process/placement.h"
#include "runtime/core/process/window.h"
#include "runtime/core/record/block.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/release.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/own_stack.h"

static void complain(const char *message)
{
	say_once(message, "%s", message);
}

static void choose_mode(void)
{
	rows_mode = recording_settings.mode == MODE_PROFILE ? &profile_mode : &trace_mode;
	if (recording_settings.mode == MODE_BURST)
		burst_choose(recording_settings.burst ? recording_settings.burst : 1);
	if (recording_settings.mode == MODE_OFF)
		recording_stop(CUT_STOPPED);
}

static int has_name(struct dl_phdr_info *first, size_t size, void *unused)
{
	(void)size, (void)unused;
	return *first->dlpi_name ? 1 : -1;
}

/* A copy that dlmopen loaded would share its spool with the program's. Only the main namespace has the executable. */
static bool is_in_other_namespace(void)
{
	bool is = dl_iterate_phdr(has_name, NULL) > 0;
	if (is)
		say("a copy of the runtime was loaded with dlmopen, and records nothing.");
	return is;
}

static bool is_of_other_release(void)
{
	if (!release_is_foreign())
		return false;
	identity_read();
	say_once("release",
	         "%s was linked with another release of Tracecc; link it again. It goes on without counters, callers, "
	         "samples, accelerators and tracerun, and what only its libraries do may not be recorded.",
	         this_process.program);
	return true;
}

static void start(void *unused)
{
	(void)unused;
	/* The C library's functions that are called here may be the program's own, and traced. */
	recording_ignored = ~0U;
	say_can_be_heard();
	if (is_of_other_release() || (preload_declines && preload_declines()) || is_in_other_namespace()) {
		recording_is_finished = true;
		recording_stop(CUT_STOPPED);
		return;
	}
	HOLD(NULL);
	merging_prepare();
	identity_read();
	settings_read(&recording_settings, complain);
	identity_start_run(clock_start(recording_settings.clock == CLOCK_CHOICE_POSIX));

	recording_muted =
		recording_settings.record & RECORD_LIBC && !(recording_settings.record & RECORD_MPI) ? MUTED_MPI : 0;
	recording_ignored = ~(recording_settings.record | (recording_muted ? RECORD_MPI : 0));
	if (!paths_choose()) {
		say_once("stopped", "the path of the output or the spool is too long; nothing is recorded.");
		recording_stop(CUT_STOPPED);
	}
	choose_mode();
	if (recording_settings.window.kind == WINDOW_REGION) {
		core_hooks.before_entry = window_before_entry;
		core_hooks.after_exit = window_after_exit;
	}
	observer_add(&placement_observer);
	fork_watch();
	children_find_parent();
}

static void start_on_own_stack(void)
{
	own_stack_run(start, NULL);
}

static void start_once(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_on_own_stack);
}

struct core_hooks core_hooks = {
	.admits_thread = fork_admits_event,
	.start_process = start_once,
	.attend = burst_follow_choice,
	.after_entry = placement_follow,
};

const struct settings *process_settings(void)
{
	start_once();
	return &recording_settings;
}

void process_pause(bool paused)
{
	start_once();
	window_pause(paused);
}

void process_keep_bursts(uint64_t shortest_ns)
{
	start_once();
	if (recording_phase == PHASE_STOPPED || !rows_mode->has_trace)
		return;
	struct thread *self = thread_acquire_unsettled();
	struct hold hold = hold_begin(&core_lock);
	burst_choose(shortest_ns);
	hold_end(&hold);
	if (self && thread_attend(self))
		thread_release(self);
}

/* What one event costs here, with its counters, for the analyzer's estimate of the overhead. */
static void note_event_cost(void)
{
	enum { SAMPLES = 64, ATTEMPTS = 8 };
	uint64_t least = UINT64_MAX;
	const struct observer *observer = observer_list;
	while (observer && !observer->rehearse)
		observer = observer->next;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		volatile uint64_t readings[SAMPLES + 1];
		for (int i = 0; i <= SAMPLES; i++)
			readings[i] = observer ? observer->rehearse(clock_ticks()) : clock_ticks();
		least = readings[SAMPLES] - readings[0] < least ? readings[SAMPLES] - readings[0] : least;
	}
	double ticks = (double)least / SAMPLES + trace_word_cost();
	definition_note(TRACE_EVENT_COST_NOTE "%.0f ns", ticks / clock_ticks_per_ns());
}

/* Threads that are still running may add to their blocks for a moment; those words are left out. */
static void end_recording(void *why)
{
	observer_finish_all();
	struct thread *self = thread_acquire_unsettled();
	if (self)
		thread_attend(self);
	thread_exclude();
	if (recording_phase == PHASE_RECORDING && !this_process.is_follower)
		note_event_cost();

	struct hold hold = hold_begin(&core_lock);
	recording_stop(*(const enum cut_short *)why);
	hold_end(&hold);
	bool is_whole = spool_path() && rows_first;
	FOR_EACH_ROW (thread)
		is_whole &= block_finish(thread);

	HOLD(&core_lock);
	if (is_whole)
		spool_close(&rows_first->slot.end);
}

void process_end_recording(enum cut_short why)
{
	static _Atomic bool has_ended;
	start_once();
	if (!recording_is_finished && !atomic_exchange(&has_ended, true))
		own_stack_run(end_recording, &why);
}
