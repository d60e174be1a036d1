/* thread.c: the slow halves of thread.h, and a thread's life on its row: taking one, attending to it, and ending. */
#include "runtime/core/record/thread.h"

#include <pthread.h>
#include <unistd.h>

#include "runtime/core/files/spool.h"
#include "runtime/core/record/block.h"
#include "runtime/core/record/lending.h"
#include "runtime/core/record/nesting.h"
#include "runtime/core/record/pause.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/run/say.h"
#include "runtime/core/unwind/handler.h"

THREAD_LOCAL struct thread *thread_self;
THREAD_LOCAL bool thread_is_preempted;
THREAD_LOCAL struct virtual_frame thread_virtual;

/* Set once the thread has asked for a row. From then on, a NULL `thread_self` means that it must not record. */
static THREAD_LOCAL bool has_asked;

/* The thread's row, even while it is acquired; NULL while the row must not be taken back. */
static THREAD_LOCAL struct thread *own_row;

/* The row's cursor when an event was last left out because the thread was acquired. */
static THREAD_LOCAL const uint64_t *refused_at;

/* The process that called vfork, until that process is known to run again; else 0. */
static THREAD_LOCAL pid_t vfork_parent;

static _Atomic bool handlers_lost_events;
static pthread_key_t end_key;

static __attribute__((noinline)) bool prepare_deep_entry(struct thread *thread, uint64_t *ticks)
{
	uint32_t depth = thread->depth;
	if (!nesting_prepare(thread, &depth))
		return false;
	*ticks = thread_unwind(thread, depth, *ticks);
	return true;
}

uint64_t thread_put_slowly(struct thread *thread, enum spool_operation operation, uint32_t id, uint64_t ticks)
{
	if (operation == OP_ENTER && thread->depth >= thread->fast_depth && !prepare_deep_entry(thread, &ticks))
		return ticks;
	thread->depth -= operation == OP_LEAVE;
	bool is_reported = core_hooks.before_entry && !row_is_device(thread);
	if (is_reported && operation == OP_ENTER)
		core_hooks.before_entry(thread, id);
	if (!thread->paused || (operation == OP_LEAVE && thread->depth < thread->seen_depth))
		ticks = block_put(thread, operation, id, ticks);

	if (operation == OP_ENTER)
		thread_push(thread, id);
	else if (operation == OP_LEAVE && thread->depth < thread->seen_depth)
		thread->seen_depth = thread->depth;
	if (operation != OP_MARK)
		block_tell_observers(thread, ticks, thread->settling ? BOUNDARY_LATE : BOUNDARY_FRAME);
	if (operation == OP_ENTER)
		core_hooks.after_entry(thread);
	if (is_reported && operation == OP_LEAVE)
		core_hooks.after_exit(thread);
	return ticks;
}

bool thread_make_room(struct thread *thread, size_t words)
{
	uint64_t ticks = 0;
	if (thread->flushing)
		return block_room(thread) >= words;
	return recording_phase == PHASE_RECORDING &&
	       (block_room(thread) >= words + BLOCK_FLUSH_WORDS || block_flush(thread, &ticks));
}

static bool leave(struct thread *thread, struct wanted_frame wanted, uint64_t ticks)
{
	uint32_t found = nesting_find(thread, wanted);
	if (found)
		thread_unwind(thread, found - 1, ticks);
	return found;
}

bool thread_leave_through(struct thread *thread, uint32_t id, uint64_t ticks)
{
	return id && leave(thread, (struct wanted_frame){.id = id}, ticks);
}

bool thread_leave_named(struct thread *thread, uint32_t type, const char *name, uint64_t ticks)
{
	return leave(thread, (struct wanted_frame){.type = type, .name = name}, ticks);
}

uint64_t thread_reopen(struct thread *thread, const uint32_t *ids, uint32_t count, uint64_t ticks)
{
	if (!count)
		return ticks;
	ticks = thread_mark(thread, 0, ticks);
	if (row_keeps_calls(thread))
		thread_value(thread, TYPE_RESUMED_FRAMES, count);
	thread->reopening = true;
	for (uint32_t i = 0; i < count; i++)
		ticks = thread_enter(thread, ids[i], ticks);
	thread->reopening = false;
	if (row_keeps_calls(thread))
		thread_value(thread, TYPE_RESUMED_FRAMES, 0);
	return ticks;
}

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

static void show_switches(struct thread *thread)
{
	for (uint64_t count = pause_log.count, next = pause_first_missed(thread, count); next < count; next++) {
		uint64_t ticks = pause_log.ticks[next % PAUSE_LOG_SIZE];
		HOLD(NULL);
		thread->last_switch = next + 1;
		settle(thread, ticks);
		switch_row(thread, next % 2 == 0, ticks);
	}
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
	if (recording_phase == PHASE_STOPPED)
		return false;
	show_switches(thread);
	settle(thread, UINT64_MAX);
	core_hooks.attend(thread);
	return true;
}

/* A row whose boundaries are observed leaves the fast path. */
static void choose_path(struct thread *thread)
{
	thread->observed = core_hooks.before_entry && !row_is_device(thread);
	FOR_EACH_OBSERVER (observer)
		thread->observed |= observer->boundary && !row_is_device(thread);
	block_set_limit(thread);
}

/* Tells only the observers that were added after `known`. */
static void tell_thread_begin(struct thread *thread, const struct observer *known)
{
	for (const struct observer *observer = observer_list; observer != known; observer = observer->next)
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
	if (thread->mode->describe_row)
		thread->mode->describe_row(thread);
	thread->in_use = true;

	/* The main row shows every pause since the start; another row shows only a pause that is still going on. */
	thread->last_switch = thread->row ? pause_log.count & ~1ULL : 0;
	if (!row_is_device(thread))
		show_switches(thread);
}

static void end_thread(void *row)
{
	/* A signal handler that interrupted an event may have ended the thread. */
	struct thread *thread = thread_self ? thread_acquire() : thread_reclaim();
	own_row = NULL;
	if (thread != row)
		return;
	FOR_EACH_OBSERVER (observer)
		if (observer->thread_end)
			observer->thread_end(thread);
	block_put(thread, OP_END, 0, thread_unwind(thread, 0, clock_ticks()));

	HOLD(&core_lock);
	thread->in_use = false;
	thread->ticket = 0;
	rows_give_back(thread);
}

/* The first event of any thread opens the spool and the main thread's row, which has run since the start. */
static void start_recording(void)
{
	struct thread *main_row = pthread_key_create(&end_key, end_thread) == 0 ? rows_take(ORDER_MAIN) : NULL;
	if (!main_row) {
		recording_stop(CUT_STOPPED);
		spool_discard();
		return;
	}
	recording_phase = PHASE_RECORDING;
	definition_append_inherited();
	begin_row(main_row, STATE_RUNNING, this_process.id.start.ticks);
	rows_mode->start();
}

/* Returns a row that has begun, or NULL. */
static struct thread *take_row(uint32_t order, uint64_t ticks)
{
	struct hold hold = hold_begin(&core_lock);
	if (recording_phase == PHASE_READY)
		start_recording();
	struct thread *thread = recording_phase != PHASE_RECORDING ? NULL
	                        : order == ORDER_MAIN              ? rows_first
	                                                           : rows_take(order);
	hold_end(&hold);
	if (thread && order != ORDER_MAIN)
		begin_row(thread, STATE_IDLE, ticks);
	return thread;
}

struct thread *thread_attach(uint32_t order)
{
	if (has_asked || is_vfork_child() || !core_hooks.admits_thread())
		return NULL;
	has_asked = true;
	core_hooks.start_process();

	struct hold hold = hold_begin(NULL);
	struct thread *thread = NULL;
	if (recording_phase != PHASE_STOPPED)
		thread = take_row(gettid() == getpid() ? ORDER_MAIN : order ? order : ORDER_OTHER, clock_ticks());
	if (thread) {
		pthread_setspecific(end_key, thread);
		tell_thread_begin(thread, NULL);
	}
	own_row = thread;
	hold_end(&hold);
	return thread && thread_attend(thread) ? thread : NULL;
}

bool thread_has_row(void)
{
	return own_row;
}

/* The interrupted event may have changed the trace and not the stack of frames, or the reverse. OP_UNWIND makes them
 * agree. */
struct thread *thread_reclaim(void)
{
	struct thread *thread = own_row;
	if (!thread || recording_phase != PHASE_RECORDING || is_vfork_child())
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

/* Whether a jump or an exception has left the code that acquired the thread. If that code is still on the stack, then
 * either a signal handler has interrupted it, or it has called one of the program's own functions, such as a traced
 * strcmp. */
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
	if (!is_looking && recording_phase == PHASE_RECORDING) {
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
	if (thread_self || !own_row || refused_at != row_cursor(own_row) || recording_phase != PHASE_RECORDING)
		return;
	say_once("interrupted",
	         "a signal handler interrupted an event and did not return, so a thread's last events are "
	         "missing.");
	definition_note("some thread's last events are missing: a signal handler interrupted one and did not return");
}

void thread_load_observers(void (*load)(void))
{
	const struct observer *known = observer_list;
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
		tell_thread_begin(thread, known);
	}
	own_row = row;
	thread_release(thread);
}

void thread_exclude(void)
{
	has_asked = true;
	thread_self = own_row = NULL;
}

struct thread *lending_give(void)
{
	struct thread *row = thread_acquire();
	thread_exclude();
	return row;
}

void lending_borrow(struct thread *row)
{
	has_asked = true;
	thread_self = own_row = row;
}

void thread_forget(void)
{
	thread_exclude();
	has_asked = false;
	vfork_parent = 0;
}

void thread_label(const struct thread *row, const char *label)
{
	definition_keep_text(CHUNK_ROW_LABEL, row->row, label);
}

struct thread *thread_open_idle(uint32_t order)
{
	return take_row(order, this_process.id.start.ticks);
}

struct thread *thread_open_device(const char *label, uint32_t queue, uint64_t ticks)
{
	struct thread *thread = take_row(ORDER_DEVICE + queue, ticks);
	if (thread)
		thread_label(thread, label);
	return thread;
}
