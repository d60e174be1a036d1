/* thread.h: recording events on a thread's row. This is the hot path: no lock, no allocation, no change to errno.
 *
 *	struct thread *thread = thread_acquire_for(RECORD_USER);
 *	if (thread) {
 *		thread_enter(thread, id, clock_ticks());
 *		thread_release(thread);
 *	}
 *
 * While a thread is acquired it cannot be acquired again, so signal handlers and the tracer's own calls record nothing.
 * If a handler jumps out of that span, the thread's next event finds that no handler runs, and takes the row back.
 * Each row has a stack of open frames, which decides its state. The stack is kept while recording is paused. */
#ifndef RUNTIME_CORE_RECORD_THREAD_H
#define RUNTIME_CORE_RECORD_THREAD_H

#include <stddef.h>
#include <string.h>

#include "events/types.h"
#include "runtime/core/record/definition.h"
#include "runtime/core/record/observer.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"

extern THREAD_LOCAL struct thread *thread_self CORE_API(thread_self);

/* The slow halves of the inline functions below. */
struct thread *thread_attach(uint32_t order) CORE_API(thread_attach);
struct thread *thread_attach_or_recover(void) CORE_API(thread_attach_or_recover);
bool thread_attend(struct thread *thread) CORE_API(thread_attend);
uint64_t thread_put_slowly(struct thread *thread, enum spool_operation operation, uint32_t id, uint64_t ticks)
	CORE_API(thread_put_slowly);
bool thread_make_room(struct thread *thread, size_t words) CORE_API(thread_make_room);
bool thread_leave_through(struct thread *thread, uint32_t id, uint64_t ticks) CORE_API(thread_leave_through);

HOT_INLINE void thread_release(struct thread *thread)
{
	atomic_signal_fence(memory_order_seq_cst);
	thread_self = thread;
}

/* Acquires the calling thread, if it has a row, and leaves a deferred unwinding pending. */
HOT_INLINE struct thread *thread_acquire_unsettled(void)
{
	struct thread *thread = thread_self;
	thread_self = NULL;
	atomic_signal_fence(memory_order_seq_cst);
	return thread;
}

HOT_INLINE struct thread *thread_if_attended(struct thread *thread)
{
	if (UNLIKELY(atomic_load_explicit(&thread->attention, memory_order_relaxed)) && !thread_attend(thread))
		return NULL;
	return thread;
}

/* Returns the calling thread, or NULL if it must not record. On first use it gets a row. */
HOT_INLINE struct thread *thread_acquire(void)
{
	struct thread *thread = thread_acquire_unsettled();
	return UNLIKELY(!thread) ? thread_attach_or_recover() : thread_if_attended(thread);
}

/* Likewise, but on first use the row gets this order if possible. It never takes a row back, so the tracer's own calls
 * may reach it. */
HOT_INLINE struct thread *thread_acquire_as(uint32_t order)
{
	struct thread *thread = thread_acquire_unsettled();
	return UNLIKELY(!thread) ? thread_attach(order) : thread_if_attended(thread);
}

/* Likewise, but NULL if TRACECC_RECORD leaves the source out. */
HOT_INLINE struct thread *thread_acquire_for(enum record_source source)
{
	return recording_includes(source) ? thread_acquire() : NULL;
}

/* `depth` falls before an exit is committed, and rises after an entry is. So wherever a signal handler jumps out, the
 * trace has at least that many frames open. */
HOT_INLINE bool thread_try_put(struct thread *thread, enum spool_operation operation, uint32_t id, uint64_t ticks)
{
	uint64_t *cursor = row_cursor(thread), offset = ticks - thread->base;
	if (UNLIKELY((uintptr_t)cursor >= (uintptr_t)thread->limit || offset >= thread->span))
		return false;
	*cursor = spool_word(operation, id, offset);
	if (operation == OP_LEAVE) {
		atomic_signal_fence(memory_order_seq_cst);
		thread->depth--;
	}
	row_commit(thread, cursor + 1);
	return true;
}

HOT_INLINE void thread_push(struct thread *thread, uint32_t id)
{
	thread->frames[thread->depth] = id;
	atomic_signal_fence(memory_order_seq_cst);
	thread->depth++;
}

/* Timed events. `ticks` may lie in the past, but the trace shows no event before the row's previous one. Each returns
 * the time that the trace will show, which is later when a full block had to be written first. */

/* Opens a frame. */
HOT_INLINE uint64_t thread_enter(struct thread *thread, uint32_t id, uint64_t ticks)
{
	if (UNLIKELY(thread->depth >= thread->fast_depth || !thread_try_put(thread, OP_ENTER, id, ticks)))
		return thread_put_slowly(thread, OP_ENTER, id, ticks);
	thread_push(thread, id);
	return ticks;
}

/* Closes the newest frame; there must be one. */
HOT_INLINE uint64_t thread_pop(struct thread *thread, uint64_t ticks)
{
	if (UNLIKELY(!thread_try_put(thread, OP_LEAVE, 0, ticks)))
		return thread_put_slowly(thread, OP_LEAVE, 0, ticks);
	return ticks;
}

/* Closes the frames above `depth`. */
HOT_INLINE uint64_t thread_unwind(struct thread *thread, uint32_t depth, uint64_t ticks)
{
	while (thread->depth > depth)
		ticks = thread_pop(thread, ticks);
	return ticks;
}

/* Closes the newest frame of this definition and any that were left open within it. False if there is none. */
HOT_INLINE bool thread_leave(struct thread *thread, uint32_t id, uint64_t ticks)
{
	/* frames[-1] exists, and is 0. */
	if (UNLIKELY(thread->frames[(ptrdiff_t)thread->depth - 1] != id))
		return thread_leave_through(thread, id, ticks);
	thread_pop(thread, ticks);
	return true;
}

/* Likewise for the newest frame of a type that has this label or, if `name` is NULL, that is defined by an address. */
bool thread_leave_named(struct thread *thread, uint32_t type, const char *name, uint64_t ticks)
	CORE_API(thread_leave_named);

/* Opens the frames of a fiber or a task again, outermost first, and marks these entries so that they do not count as
 * calls. */
uint64_t thread_reopen(struct thread *thread, const uint32_t *ids, uint32_t count, uint64_t ticks)
	CORE_API(thread_reopen);

/* An event with no duration. With `id` 0, only a time for the values that follow. */
HOT_INLINE uint64_t thread_mark(struct thread *thread, uint32_t id, uint64_t ticks)
{
	return LIKELY(thread_try_put(thread, OP_MARK, id, ticks)) ? ticks
	                                                          : thread_put_slowly(thread, OP_MARK, id, ticks);
}

/* Events that share the time and the line of the last timed one. They are dropped during a pause. */

HOT_INLINE void thread_append(struct thread *thread, const void *words, size_t count)
{
	if (UNLIKELY((uintptr_t)row_cursor(thread) >= (uintptr_t)thread->limit) && !thread_make_room(thread, count))
		return;
	uint64_t *cursor = row_cursor(thread);
	/* Word by word: reading them back wider than they were stored would stall. */
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++)
		memcpy(cursor + i, (const char *)words + i * sizeof *cursor, sizeof *cursor);
	row_commit(thread, cursor + count);
}

HOT_INLINE void thread_value(struct thread *thread, uint32_t type, int64_t value)
{
	if (UNLIKELY(thread->paused))
		return;
	if (LIKELY((uint64_t)value <= SPOOL_MAX_ARGUMENT))
		thread_append(thread, &(uint64_t){spool_word(OP_VALUE, (uint32_t)value, type)}, 1);
	else
		thread_append(thread, (uint64_t[]){spool_word(OP_WIDE_VALUE, 0, type), (uint64_t)value}, 2);
}

/* Adds the type and value of a definition. */
HOT_INLINE void thread_note(struct thread *thread, uint32_t id)
{
	if (LIKELY(!thread->paused))
		thread_append(thread, &(uint64_t){spool_word(OP_NOTE, id, 0)}, 1);
}

/* Adds a value that the merge replaces by the trace's number for the communicator. */
HOT_INLINE void thread_communicator(struct thread *thread, uint32_t type, uint64_t key)
{
	if (LIKELY(!thread->paused))
		thread_append(thread, (uint64_t[]){spool_word(OP_COMMUNICATOR, 0, type), key}, 2);
}

/* One end of a message. The merge pairs the sends and the receives that have the same communicator, sender, receiver
 * and tag, each in their `order`. A receive gives the actual peer, tag and size. */
struct message_end {
	uint64_t communicator;      /* its key */
	uint64_t order;             /* rises as the process posts */
	uint64_t logical, physical; /* ticks */
	uint64_t bytes;
	int64_t tag;
	uint32_t peer; /* a world rank */
	uint32_t
		hidden; /* if not 0, the end stands for this many messages (up to SPOOL_MAX_ARGUMENT), matched but not shown */
};

/* `direction` is OP_SEND or OP_RECEIVE. Recorded during a pause too, so that later messages keep their partners. */
HOT_INLINE void thread_message(struct thread *thread, enum spool_operation direction, const struct message_end *end)
{
	struct spool_message message = {spool_word(direction, end->hidden, end->peer),
	                                end->communicator,
	                                end->order,
	                                end->logical,
	                                end->physical,
	                                end->bytes,
	                                end->tag};
	thread_append(thread, &message, sizeof message / 8);
}

/* Deferred unwinding, for a wait whose end the thread does not see: an OpenMP worker's, or a polling loop's. */

/* From now on, only a thread_defer_unwind with this ticket acts on the thread. */
HOT_INLINE void thread_issue_ticket(struct thread *thread, uint64_t ticket)
{
	atomic_store_explicit(&thread->ticket, ticket, memory_order_relaxed);
}

/* Makes the frames above `depth` close at `ticks`, once the thread is next acquired or ends. Any thread may call it; a
 * later call replaces an earlier one. It does nothing if the thread has been issued another ticket since. */
HOT_INLINE void thread_defer_unwind(struct thread *thread, uint64_t ticket, uint32_t depth, uint64_t ticks)
{
	if (atomic_load_explicit(&thread->ticket, memory_order_relaxed) != ticket)
		return;
	atomic_store_explicit(&thread->unwind_ticket, ticket, memory_order_relaxed);
	atomic_store_explicit(&thread->slot.unwind_depth, depth, memory_order_relaxed);
	atomic_store_explicit(&thread->slot.unwind_ticks, ticks, memory_order_release);
	atomic_store_explicit(&thread->attention, true, memory_order_release);
}

HOT_INLINE bool thread_unwind_is_pending(const struct thread *thread)
{
	return atomic_load_explicit(&thread->slot.unwind_ticks, memory_order_relaxed);
}

/* Whether the calling thread has a row, acquired or not. */
bool thread_has_row(void) CORE_API(thread_has_row);

/* Takes the row back from the code that has acquired it, which must never resume. Returns as thread_acquire does. */
struct thread *thread_reclaim(void) CORE_API(thread_reclaim);

/* When recording ends: warns if the calling thread is still acquired and has lost events for that reason. */
void thread_report_loss(void);

/* While this is set, only thread_reclaim takes the row back: a signal handler has switched to another stack, and may
 * yet return. */
extern THREAD_LOCAL bool thread_is_preempted CORE_API(thread_is_preempted);

/* The frame of the task that a runtime has put on the thread, and the depth just above it; 0 without one. */
extern THREAD_LOCAL struct virtual_frame {
	uint32_t frame, depth;
} thread_virtual CORE_API(thread_virtual);

/* Whether that frame is still open. The frames above it then move with the task, and not with the machine's stack. */
static inline bool thread_runs_virtual(const struct thread *thread)
{
	uint32_t depth = thread_virtual.depth;
	return depth && depth <= thread->depth && thread->frames[depth - 1] == thread_virtual.frame;
}

/* Call just before vfork. The child shares the thread's memory, and records nothing. */
void thread_expect_child(void) CORE_API(thread_expect_child);

/* Runs `load` without recording its calls. The observers that `load` adds get thread_begin for this thread too. */
void thread_load_observers(void (*load)(void));

/* Makes sure that the calling thread, one of the tracer's own, never records. */
void thread_exclude(void) CORE_API(thread_exclude);

/* In a forked child: the thread lets go of its parent's row, and its next event is its first. */
void thread_forget(void);

/* Opens a row that belongs to no thread, for a device's queue; NULL once recording has stopped. The caller must have
 * acquired its own thread, and must let only one thread at a time record on the row. Device rows are sorted by `queue`.
 * They never pause, since their events come late: the source leaves out what was launched during a pause. */
struct thread *thread_open_device(const char *label, uint32_t queue, uint64_t ticks) CORE_API(thread_open_device);

/* Likewise for a thread that has been idle since the process began. */
struct thread *thread_open_idle(uint32_t order) CORE_API(thread_open_idle);

/* Names any row. The caller must have acquired its own thread. */
void thread_label(const struct thread *row, const char *label) CORE_API(thread_label);

/* On a device's row: a line from the row numbered `host`, which launched a command, to the command's start. */
HOT_INLINE void thread_launch(struct thread *device, uint32_t host, uint64_t launched, uint64_t started, uint64_t bytes)
{
	struct spool_launch launch = {spool_word(OP_LAUNCH, 0, host), launched, started, bytes};
	thread_append(device, &launch, sizeof launch / 8);
}

#endif
