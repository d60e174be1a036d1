/* thread.c: a thread's life on a row: taking it, heeding what other threads ask, and ending. */
#include "runtime/core/record/thread.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "runtime/core/files/spool.h"
#include "runtime/core/modes/digest.h"
#include "runtime/core/modes/profile_job.h"
#include "runtime/core/process/fork.h"
#include "runtime/core/process/state.h"
#include "runtime/core/process/window.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/block.h"
#include "runtime/core/record/nesting.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/floating_point.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/unwind/handler.h"

THREAD_LOCAL struct thread *thread_self;
THREAD_LOCAL unsigned thread_hidden;
THREAD_LOCAL bool thread_is_preempted;

/* Set once the thread has asked for a row: from then on, no `thread_self` means that it must not record. */
static THREAD_LOCAL bool has_asked;

/* The thread's row, even while it is acquired; NULL while the row must not be taken back. */
static THREAD_LOCAL struct thread *own_row;

/* The row's cursor when an event was last left out because the thread was acquired. */
static THREAD_LOCAL const uint64_t *refused_at;

/* The caller of vfork, until it is known to run again; else 0. */
static THREAD_LOCAL pid_t vfork_parent;

static _Atomic bool handlers_lost_events;
static pthread_key_t end_key;

/* Pauses and resumptions take turns, so an odd count means that recording is paused. */
static _Atomic uint64_t switch_count, switch_ticks[REMEMBERED_SWITCHES];

static void switch_row(struct thread *thread, bool paused, uint64_t ticks)
{
	/* The frames that began during the pause decide the state from here on. */
	for (uint32_t depth = thread->seen_depth; !paused && depth < thread->depth; depth++)
		block_put(thread, OP_ENTER_UNSEEN, thread->frames[depth], ticks);
	block_put(thread, paused ? OP_PAUSE : OP_RESUME, 0, ticks);
	thread->paused = false;
	block_tell_observers(thread, ticks, BOUNDARY_TRACER);
	thread->paused = paused;
	thread->seen_depth = thread->depth;
	block_set_limit(thread);
}

/* Carries out a deferred unwinding that is due by `ticks`. */
static void settle(struct thread *thread, uint64_t ticks)
{
	uint64_t due = atomic_load_explicit(&thread->slot.unwind_ticks, memory_order_acquire);
	if (!due || due > ticks)
		return;
	atomic_store_explicit(&thread->slot.unwind_ticks, 0, memory_order_relaxed);
	thread->settling = true;
	if (thread->unwind_ticket == thread->ticket)
		thread_unwind(thread, thread->slot.unwind_depth, due);
	thread->settling = false;
}

/* The first switch that a row can still be told of. */
static uint64_t first_missed(const struct thread *thread, uint64_t count)
{
	uint64_t first = thread->last_switch, missed = count - first;
	return missed > REMEMBERED_SWITCHES / 2 ? first + ((missed - REMEMBERED_SWITCHES / 2) & ~1ULL) : first;
}

static void catch_up(struct thread *thread)
{
	for (uint64_t count = switch_count, next = first_missed(thread, count); next < count; next++) {
		uint64_t ticks = switch_ticks[next % REMEMBERED_SWITCHES];
		struct hold hold;
		hold_begin(&hold);
		thread->last_switch = next + 1;
		settle(thread, ticks);
		switch_row(thread, next % 2 == 0, ticks);
		hold_end(&hold);
	}
}

struct missed_switches thread_missed_switches(const struct thread *thread)
{
	struct missed_switches missed = {.unwind_ticks = thread->slot.unwind_ticks};
	uint64_t *end = missed.words;
	if (!thread->in_use || thread->slot.order >= ORDER_DEVICE)
		return missed;
	for (uint64_t count = switch_count, next = first_missed(thread, count); next < count; next++) {
		uint64_t ticks = switch_ticks[next % REMEMBERED_SWITCHES];
		if (missed.unwind_ticks && missed.unwind_ticks <= ticks) {
			end = spool_put_timed(end, OP_UNWIND, thread->slot.unwind_depth, missed.unwind_ticks);
			missed.unwind_ticks = 0;
		}
		end = spool_put_timed(end, next % 2 == 0 ? OP_PAUSE : OP_RESUME, 0, ticks);
	}
	missed.count = (size_t)(end - missed.words);
	return missed;
}

bool thread_spool_missed(struct thread *thread)
{
	struct missed_switches missed = thread_missed_switches(thread);
	return !missed.count || thread->mode != MODE_TRACE ||
	       rows_spool_words(thread, missed.words, missed.count, missed.unwind_ticks);
}

static bool is_vfork_child(void)
{
	if (vfork_parent && getpid() == vfork_parent)
		vfork_parent = 0;
	return vfork_parent;
}

void thread_expect_child(void)
{
	if (!is_vfork_child())
		vfork_parent = getpid();
	if (own_row)
		own_row->attention = true;
}

bool thread_attend(struct thread *thread)
{
	if (UNLIKELY(vfork_parent) && is_vfork_child()) {
		thread_release(thread);
		return false;
	}
	atomic_exchange(&thread->attention, false);
	if (state.phase == PHASE_STOPPED)
		return false;
	catch_up(thread);
	settle(thread, UINT64_MAX);
	digest_follow(thread);
	return true;
}

/* A row whose boundaries are observed leaves the fast path. */
static void choose_path(struct thread *thread)
{
	thread->observed = window_follows_region(&state.settings) && thread->slot.order < ORDER_DEVICE;
	for (const struct observer *observer = state.observers; observer; observer = observer->next)
		thread->observed |= observer->boundary && thread->slot.order < ORDER_DEVICE;
	block_set_limit(thread);
}

/* Tells the observers that are newer than `known`. */
static void introduce(struct thread *thread, const struct observer *known)
{
	for (const struct observer *observer = state.observers; observer != known; observer = observer->next)
		if (observer->thread_begin)
			observer->thread_begin(thread);
}

static void begin_row(struct thread *thread, enum state base_state, uint64_t ticks)
{
	thread->ticket = thread->slot.unwind_ticks = 0;
	thread->depth = thread->seen_depth = thread->inside = 0;
	thread->paused = false;
	nesting_reset(thread);
	choose_path(thread);
	block_put(thread, OP_BEGIN, base_state, ticks);
	digest_announce(thread);
	thread->in_use = true;

	/* The main row has been there all along; another shows only a pause that is still going on. */
	thread->last_switch = thread->row ? switch_count & ~1ULL : 0;
	if (thread->slot.order < ORDER_DEVICE)
		catch_up(thread);
}

static void end_thread(void *row)
{
	/* A signal handler that interrupted an event may have ended the thread. */
	struct thread *thread = thread_self ? thread_acquire() : thread_reclaim();
	own_row = NULL;
	if (thread != row)
		return;
	for (const struct observer *observer = state.observers; observer; observer = observer->next)
		if (observer->thread_end)
			observer->thread_end(thread);
	block_put(thread, OP_END, 0, thread_unwind(thread, 0, clock_ticks()));

	struct hold hold;
	hold_lock(&hold);
	thread->in_use = false;
	thread->ticket = 0;
	rows_give_back(thread);
	hold_unlock(&hold);
}

/* The first event of any thread opens the spool and the main thread's row, which has run since the start. */
static void start_recording(void)
{
	struct thread *main_row =
		spool_open() && pthread_key_create(&end_key, end_thread) == 0 ? rows_take(ORDER_MAIN) : NULL;
	if (!main_row) {
		state_stop(CUT_STOPPED);
		spool_discard();
		return;
	}
	state.phase = PHASE_RECORDING;
	begin_row(main_row, STATE_RUNNING, state.identity.start.ticks);
	if (state.identity.live_in_memory)
		background_start(rows_keep_draining);
	if (state.settings.mode == MODE_PROFILE)
		background_start(profile_job_keep_snapshots);
}

/* Returns a row that has begun, or NULL. */
static struct thread *take_row(uint32_t order, uint64_t ticks)
{
	struct hold hold;
	hold_lock(&hold);
	if (state.phase == PHASE_READY)
		start_recording();
	struct thread *thread = state.phase != PHASE_RECORDING ? NULL
	                        : order == ORDER_MAIN          ? rows_first()
	                                                       : rows_take(order);
	hold_unlock(&hold);
	if (thread && order != ORDER_MAIN)
		begin_row(thread, STATE_IDLE, ticks);
	return thread;
}

struct thread *thread_attach(uint32_t order)
{
	if (has_asked || is_vfork_child() || !fork_admits_event())
		return NULL;
	has_asked = true;
	int error = errno;
	process_settings();

	struct hold hold;
	hold_begin(&hold);
	struct thread *thread = NULL;
	if (state.phase != PHASE_STOPPED)
		thread = take_row(gettid() == getpid() ? ORDER_MAIN : order ? order : ORDER_OTHER, clock_ticks());
	if (thread) {
		pthread_setspecific(end_key, thread);
		introduce(thread, NULL);
	}
	own_row = thread;
	hold_end(&hold);
	errno = error;
	return thread && thread_attend(thread) ? thread : NULL;
}

bool thread_has_row(void)
{
	return own_row;
}

/* The event that was cut short may have changed the trace and not the stack of frames, or the reverse. */
struct thread *thread_reclaim(void)
{
	struct thread *thread = own_row;
	if (!thread || state.phase != PHASE_RECORDING || is_vfork_child())
		return NULL;
	thread->settling = thread->reopening = false;
	thread->span = 0;
	if (thread->seen_depth > thread->depth)
		thread->seen_depth = thread->depth;
	if (!thread_attend(thread))
		return NULL;
	block_put(thread, OP_UNWIND, thread->paused ? thread->seen_depth : thread->depth, clock_ticks());
	return thread;
}

/* Whether whatever acquired the thread has been left by a jump or an exception. If it is still there, it is beneath a
 * signal handler, or it has called one of the program's own functions, such as a traced strcmp. */
static bool was_abandoned(void)
{
	/* Such a function would be called again after each recovery, each time deeper in the stack. */
	enum { MOST_DEEPER = 4 };
	static THREAD_LOCAL uintptr_t last_frame;
	static THREAD_LOCAL unsigned deeper;
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
	if (hold_depth || thread_is_preempted || (frame < last_frame && deeper == MOST_DEEPER))
		return false;
	if (handler_is_running()) {
		handlers_lost_events = true;
		return false;
	}
	deeper = frame < last_frame ? deeper + 1 : 0;
	last_frame = frame;
	thread_hidden = 0;
	return true;
}

struct thread *thread_attach_or_recover(void)
{
	if (!own_row)
		return thread_attach(ORDER_OTHER);
	/* Looking at the stack calls strlen, which may be the program's own, and traced. */
	static THREAD_LOCAL bool is_looking;
	if (!is_looking && state.phase == PHASE_RECORDING) {
		is_looking = true;
		struct thread *thread = was_abandoned() ? thread_reclaim() : NULL;
		is_looking = false;
		if (thread)
			return thread;
	}
	refused_at = row_cursor(own_row);
	return NULL;
}

void thread_report_loss(void)
{
	if (handlers_lost_events)
		definition_note("the events of signal handlers that interrupted another event are left out");
	if (thread_self || !own_row || refused_at != row_cursor(own_row) || state.phase != PHASE_RECORDING)
		return;
	say_once("interrupted",
	         "a signal handler interrupted an event and did not return, so a thread's last events are "
	         "missing.");
	definition_note("some thread's last events are missing: a signal handler interrupted one and did not return");
}

void thread_load_observers(void (*load)(void))
{
	const struct observer *known = state.observers;
	struct thread *thread = thread_acquire_unsettled();
	bool had_asked = has_asked;
	struct thread *row = own_row;
	has_asked = true;
	own_row = NULL;
	struct floating_point floating_point = floating_point_save();
	load();
	floating_point_restore(floating_point);
	has_asked = had_asked;
	if (thread) {
		choose_path(thread);
		introduce(thread, known);
	}
	own_row = row;
	thread_release(thread);
}

void thread_exclude(void)
{
	has_asked = true;
	thread_self = own_row = NULL;
}

void thread_forget(void)
{
	thread_exclude();
	has_asked = false;
	vfork_parent = 0;
}

struct thread *thread_open_device(const char *label, uint32_t queue, uint64_t ticks)
{
	struct thread *thread = take_row(ORDER_DEVICE + queue, ticks);
	if (thread)
		definition_keep_text(CHUNK_ROW_LABEL, thread->row, label);
	return thread;
}

void process_pause_for(enum pause_reason reason, bool applies)
{
	static unsigned reasons;
	process_settings();
	if (state.phase == PHASE_STOPPED)
		return;
	struct thread *self = thread_acquire_unsettled();
	struct hold hold;
	hold_lock(&hold);
	reasons = applies ? reasons | reason : reasons & ~reason;
	if (switch_count % 2 != (reasons != 0)) {
		switch_ticks[switch_count % REMEMBERED_SWITCHES] = clock_ticks();
		switch_count++;
		for (struct thread *thread = rows_first(); thread; thread = thread->next)
			thread->attention = true;
	}
	hold_unlock(&hold);
	if (self && thread_attend(self))
		thread_release(self);
}
