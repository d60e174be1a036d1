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

static inline struct call_message call_messages_sending_end(const struct trace_record *record)
{
	const struct trace_message *message = record->message;
	/* One call may end and the next begin at the time of the send. The call that begins is the sender. */
	return (struct call_message){.time = record->time + (message->physical_send > record->time),
	                             .completion = message->physical_send,
	                             .partner_entered = message->logical_receive,
	                             .bytes_sent = (uint64_t)MAX(message->size, 0),
	                             .partner = message->receiver,
	                             .is_send = true};
}

static inline struct call_message call_messages_receiving_end(const struct trace_record *record)
{
	return (struct call_message){.time = record->message->physical_receive,
	                             .completion = record->message->physical_receive,
	                             .partner_entered = record->time,
	                             .bytes_received = (uint64_t)MAX(record->message->size, 0),
	                             .partner = record->row};
}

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
