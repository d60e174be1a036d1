/* call_messages.h: ties each end of a message to the MPI call that sends or receives it.
 *
 * A message's one record comes at its send: long before the receiving call, and just before or after the entry of the
 * sending call. So each end waits in its row's heap until the row leaves a call that spans the end's time. */
#ifndef ANALYZER_MODEL_CALL_MESSAGES_H
#define ANALYZER_MODEL_CALL_MESSAGES_H

#include "analyzer/read/trace.h"
#include "base/array.h"
#include "base/heap.h"

/* Beyond so many ends in one heap, a further end only adds its bytes to one of the latest. */
enum { CALL_MESSAGES_MAX = 1 << 18 };

struct call_message {
	uint64_t time;            /* an instant within this end's call */
	uint64_t completion;      /* the physical send or receive */
	uint64_t partner_entered; /* when the other end's call began: the logical receive or send */
	uint64_t bytes_sent, bytes_received;
	uint32_t partner; /* the other end's row */
	uint32_t is_send;
};

struct call_messages {
	ARRAY(struct call_message) heap;
};

#define CALL_MESSAGE_LESS(a, b) ((a).time < (b).time)

/* The earliest end, if its time is before `limit`; else NULL. */
static inline const struct call_message *call_messages_before(const struct call_messages *ends, uint64_t limit)
{
	return ends->heap.count && ends->heap.items->time < limit ? ends->heap.items : NULL;
}

static inline void call_messages_pop(struct call_messages *ends)
{
	HEAP_POP(ends->heap, CALL_MESSAGE_LESS);
}

static inline void call_messages_push(struct call_messages *ends, struct call_message end)
{
	if (ends->heap.count == CALL_MESSAGES_MAX) {
		ends->heap.items[CALL_MESSAGES_MAX - 1].bytes_sent += end.bytes_sent;
		ends->heap.items[CALL_MESSAGES_MAX - 1].bytes_received += end.bytes_received;
		return;
	}
	ARRAY_RESERVE(&trace_allocator, ends->heap, ends->heap.count + 1);
	HEAP_PUSH(ends->heap, end, CALL_MESSAGE_LESS);
}

#endif
