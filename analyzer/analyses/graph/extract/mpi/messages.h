/* messages.h: the edges of point-to-point messages: from a send to the call that receives or finds the message, and from
 * the posting of a receive to the call that completes the send. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_MESSAGES_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_MESSAGES_H

#include "analyzer/analyses/graph/extract/mpi/call_traits.h"
#include "analyzer/analyses/graph/extract/mpi/progress.h"
#include "analyzer/analyses/graph/ideal.h"

struct sent_message {
	uint64_t posted, bytes; /* `posted` is an instant of the receiver's posting call */
	int64_t tag;
	uint32_t receiver;
	bool is_synchronous, has_request;
};

/* A message on its way to a row; or a posting that the row has yet to make, and that the ideal network waits for. */
struct awaited_end {
	uint64_t time, posted, bytes;
	int32_t tag;
	uint32_t point;
	bool was_probed;
};

struct posting_call {
	uint64_t from, to;
	uint32_t point;
};

struct message_row {
	/* The row's open MPI call. */
	uint64_t entered;
	uint32_t traits, entry_point;
	bool in_call;
	ARRAY(struct sent_message) sent;

	ARRAY(struct awaited_end) receives, promises; /* heaps */
	uint64_t posting_count;
};

struct held_message {
	uint64_t time;
	uint32_t sender;
	struct trace_message message;
};

enum { MOST_SMALL_BYTES = 4096 };

/* The units are the hops of a small message, or the bytes of a large one. */
struct transit {
	double time, units;
	unsigned hops;
};

struct messages {
	struct builder *builder;
	struct progress *progress;
	struct message_row *rows;
	ARRAY(struct held_message) held; /* sent at this instant, by calls that the trace has yet to enter */
	struct transit quickest, widest;
	struct posting_call *postings; /* for each row, a ring of `postings_kept` */
	uint32_t postings_kept;
	bool has_several_nodes;
};

void messages_start(struct messages *messages, struct builder *builder, struct progress *progress);

/* The start of the row's open call. The call holds the reference. */
static inline uint32_t messages_entry_point(struct messages *messages, struct built_row *row)
{
	uint32_t *point = &messages->rows[row->index].entry_point;
	return *point ? *point : (*point = builder_mark(messages->builder, row, OP_IDEAL));
}

void messages_add(struct messages *messages, const struct trace_record *record);
void messages_enter(struct messages *messages, struct built_row *row, uint32_t traits);

/* A call ends with these, in this order. The first comes before any edge, and the last after the wait has ended. */
void messages_begin_leaving(struct messages *messages, struct built_row *row);
bool messages_receive(struct messages *messages, struct built_row *row); /* false if the call gets no message */
void messages_complete_own_sends(struct messages *messages, struct built_row *row);

static inline void messages_leave(struct messages *messages, struct built_row *row)
{
	struct message_row *own = &messages->rows[row->index];
	builder_replace(messages->builder, &own->entry_point, NO_POINT);
	own->sent.count = 0;
	own->in_call = false;
}

/* A send depends on its receive's posting: if it ends soon after that; also if it lasts until then, and longer than an
 * eager send; also if it lasts until then at all; always. */
enum rendezvous_odds { RENDEZVOUS_UNLIKELY, RENDEZVOUS_POSSIBLE, RENDEZVOUS_LIKELY, RENDEZVOUS_CERTAIN };

/* Within a node, Open MPI completes a larger send only when its receiver is in MPI. */
enum { MOST_INLINE_BYTES = 256, EAGER_SEND_NS = 500 };

/* The row must have been flushed. */
void messages_depend_on_posting(struct messages *messages, struct built_row *row, const struct sent_message *send,
                                enum rendezvous_odds odds);

/* The row's call completes a send. */
static inline void messages_complete_send(struct messages *messages, struct built_row *row,
                                          const struct sent_message *send)
{
	enum rendezvous_odds odds = send->is_synchronous || send->bytes >= IDEAL_EAGER_LIMIT ? RENDEZVOUS_CERTAIN
	                            : send->bytes >= MOST_SMALL_BYTES                        ? RENDEZVOUS_LIKELY
	                            : send->bytes > MOST_INLINE_BYTES                        ? RENDEZVOUS_POSSIBLE
	                                                                                     : RENDEZVOUS_UNLIKELY;
	if (odds >= RENDEZVOUS_LIKELY ||
	    row->now >= row->written + (odds == RENDEZVOUS_POSSIBLE ? EAGER_SEND_NS : EVIDENT_WAIT_NS)) {
		builder_flush(messages->builder, row);
		messages_depend_on_posting(messages, row, send, odds);
	}
}

/* Notes how fast the network has been. The transit began at `start`, and ends the row's open call. */
static inline void messages_note_transit(struct messages *messages, const struct built_row *row, uint64_t start,
                                         unsigned hops, uint64_t bytes)
{
	struct transit *best = bytes <= MOST_SMALL_BYTES ? &messages->quickest : &messages->widest;
	double units = (double)(int64_t)(bytes <= MOST_SMALL_BYTES ? hops : bytes >= IDEAL_EAGER_LIMIT ? bytes : 0);
	double time = (double)(int64_t)(row->now - start);
	/* A call that began later does not show when the data arrived. */
	if (start >= messages->rows[row->index].entered && time > 0 && units > 0 &&
	    (!best->hops || time * best->units < best->time * units))
		*best = (struct transit){time, units, hops};
}

/* Sets the graph's latency and bandwidth. */
void messages_finish(const struct messages *messages);

#endif
