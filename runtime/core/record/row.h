/* row.h: one line of the timeline: a thread's, or a device queue's. thread.h records on it. */
#ifndef RUNTIME_CORE_RECORD_ROW_H
#define RUNTIME_CORE_RECORD_ROW_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/core/api.h"
#include "spool/format.h"

/* Rows are sorted by their order: an OpenMP thread's number, or one of these. */
enum { ORDER_MAIN = 0, ORDER_OTHER = 1 << 24, ORDER_DEVICE = 1 << 25 };

/* What a row's mode leaves out. A mode that omits calls omits their messages too. */
enum row_omission { OMITS_NOTHING, OMITS_CALLS, OMITS_MESSAGES };

/* Each of these owns ROW_DATA_BYTES of every row's private memory. */
enum row_data_owner {
	ROW_DATA_FUNCTIONS,
	ROW_DATA_MODE,
	ROW_DATA_BLOCK_LOCK,
	ROW_DATA_NESTING,
	ROW_DATA_FREE_LIST,
	ROW_DATA_OWNERS
};
enum { ROW_DATA_BYTES = 128 };

/* Lies at the head of the row's slot in the live file, and fills it. */
struct thread {
	struct spool_slot slot;
	uint32_t row;        /* its index, in the order of creation; the merge reads it at SPOOL_ROW_OFFSET */
	uint32_t capacity;   /* of `frames` */
	uint64_t base, span; /* a time within `span` of `base` fits an event */
	uint64_t *limit;     /* NULL sends every timed event down the slow path */
	uint32_t *frames;    /* the definition of each open frame */
	uint32_t depth;
	uint32_t fast_depth;    /* a frame that opens at this depth or deeper takes the slow path */
	_Atomic bool attention; /* a pause, a stop or an unwinding awaits the thread */
	bool paused;
	uint32_t inside; /* above 0 within a call whose own calls are not the program's; sources raise and lower it */

	/* Only the core writes the rest. */
	_Atomic uint64_t ticket, unwind_ticket;
	_Atomic uint64_t last_switch; /* how many of the process's pauses and resumptions the row has seen */
	uint64_t spooled;             /* how many of the row's words are in the events file */
	uint64_t burst_ns;            /* the shortest burst that the row keeps; 0 in other modes */
	uint32_t seen_depth;          /* during a pause: how many of the open frames the trace shows */
	int tid;
	uint32_t cpus_hash;
	uint8_t omits; /* an enum row_omission */
	_Atomic bool in_use;
	bool observed; /* every event takes the slow path, for an observer */
	bool settling, flushing, reopening;
	const struct mode_operations *mode;
	struct thread *_Atomic next;
	char *data;
};

/* An owner's private memory on a row, as a pointer to `type`. It starts as zeros, never moves, and stays as it is when
 * another thread takes the row. */
#define ROW_DATA(thread, owner, type)                               \
	((type *)((thread)->data + (size_t)(owner)*ROW_DATA_BYTES + \
	          0 * sizeof(char[sizeof(type) <= ROW_DATA_BYTES ? 1 : -1])))

HOT_INLINE uint64_t *row_cursor(const struct thread *thread)
{
	return atomic_load_explicit(&thread->slot.cursor, memory_order_relaxed);
}

HOT_INLINE void row_commit(struct thread *thread, uint64_t *end)
{
	atomic_store_explicit(&thread->slot.cursor, end, memory_order_release);
}

HOT_INLINE bool row_is_device(const struct thread *thread)
{
	return thread->slot.order >= ORDER_DEVICE;
}

HOT_INLINE bool row_keeps_calls(const struct thread *thread)
{
	return thread->omits != OMITS_CALLS;
}

HOT_INLINE bool row_keeps_messages(const struct thread *thread)
{
	return thread->omits == OMITS_NOTHING;
}

#endif
