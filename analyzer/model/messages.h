/* messages.h: ties each end of a message to the MPI call that sends or receives it.
 *
 * A message's one record comes at its send: long before the receiving call, and just before or after the entry of the
 * sending call. So each end waits in its row's heap until the row leaves a call that spans the end's time. */
#ifndef ANALYZER_MODEL_MESSAGES_H
#define ANALYZER_MODEL_MESSAGES_H

#include <glib.h>

#include "analyzer/read/record.h"
#include "base/array.h"
#include "base/heap.h"

/* Beyond so many ends in one heap, a further end only adds its bytes to one of the latest. */
enum { MESSAGES_MAX_ENDS = 1 << 18 };

struct message_end {
	uint64_t time;            /* an instant within this end's call */
	uint64_t completion;      /* the physical send or receive */
	uint64_t partner_entered; /* when the other end's call began: the logical receive or send */
	uint64_t bytes_sent, bytes_received;
	uint32_t partner; /* the other end's row */
	uint32_t is_send;
};

struct message_ends {
	ARRAY(struct message_end) heap;
};

static inline struct message_end message_end_sending(const struct trace_record *record)
{
	const struct trace_message *message = record->message;
	/* One call may end and the next begin at the time of the send. The call that begins is the sender. */
	return (struct message_end){.time = record->time + (message->physical_send > record->time),
	                            .completion = message->physical_send,
	                            .partner_entered = message->logical_receive,
	                            .bytes_sent = (uint64_t)MAX(message->size, 0),
	                            .partner = message->receiver,
	                            .is_send = true};
}

static inline struct message_end message_end_receiving(const struct trace_record *record)
{
	return (struct message_end){.time = record->message->physical_receive,
	                            .completion = record->message->physical_receive,
	                            .partner_entered = record->time,
	                            .bytes_received = (uint64_t)MAX(record->message->size, 0),
	                            .partner = record->row};
}

#define MESSAGE_END_LESS(a, b) ((a).time < (b).time)

/* The earliest end, if its time is before `limit`; else NULL. */
static inline const struct message_end *message_ends_before(const struct message_ends *ends, uint64_t limit)
{
	return ends->heap.count && ends->heap.items->time < limit ? ends->heap.items : NULL;
}

static inline void message_ends_pop(struct message_ends *ends)
{
	HEAP_POP(ends->heap, MESSAGE_END_LESS);
}

static inline void message_ends_push(struct message_ends *ends, struct message_end end)
{
	if (ends->heap.count == MESSAGES_MAX_ENDS) {
		ends->heap.items[MESSAGES_MAX_ENDS - 1].bytes_sent += end.bytes_sent;
		ends->heap.items[MESSAGES_MAX_ENDS - 1].bytes_received += end.bytes_received;
		return;
	}
	if (!ARRAY_RESERVE(NULL, ends->heap, ends->heap.count + 1))
		g_error("out of memory");
	HEAP_PUSH(ends->heap, end, MESSAGE_END_LESS);
}

#endif
