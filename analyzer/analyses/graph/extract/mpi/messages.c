#include "analyzer/analyses/graph/extract/mpi/messages.h"

enum {
	POSTINGS_KEPT = 1 << 17, /* by all rows. An older posting is too long ago to hold up a send */
	FEWEST_POSTINGS = 2,
	BURST_NS = 100000, /* postings so close together may be kept as one */
	MOST_POSTINGS = 1024,
	MOST_PROBED = 256,        /* with more messages on their way, a probe has no need to wait */
	ALWAYS_EAGER_BYTES = 1024 /* a smaller message arrives without further help from its sender */
};

#define END_LESS(a, b) ((a).time < (b).time)

void messages_start(struct messages *messages, struct builder *builder, struct progress *progress)
{
	const struct trace *trace = builder->trace;
	*messages = (struct messages){builder, progress,
	                              model_alloc(builder->model, trace->row_count * sizeof *messages->rows),
	                              .postings_kept = FEWEST_POSTINGS};
	while (messages->postings_kept < MIN(POSTINGS_KEPT / trace->task_count, MOST_POSTINGS))
		messages->postings_kept *= 2;
	messages->postings = model_alloc(builder->model, (size_t)trace->row_count * messages->postings_kept *
	                                                         sizeof *messages->postings);
	for (uint32_t i = 0; i < trace->row_count; i++)
		messages->rows[i].entered = UINT64_MAX;
	for (uint32_t i = 0; i < trace->task_count; i++)
		messages->has_several_nodes |= trace->tasks[i].node != trace->tasks[0].node;
}

static inline unsigned remote_flag(const struct messages *messages, uint32_t row, uint32_t other)
{
	const struct trace *trace = messages->builder->trace;
	const struct trace_task *first = &trace->tasks[trace->rows[row].task],
				*second = &trace->tasks[trace->rows[other].task];
	return (messages->has_several_nodes ? first->node != second->node : first != second) ? OP_REMOTE : 0;
}

static inline void send(struct messages *messages, uint32_t sender, const struct trace_message *message)
{
	struct builder *builder = messages->builder;
	struct message_row *own = &messages->rows[sender], *receiver = &messages->rows[message->receiver];
	uint64_t bytes = (uint64_t)MAX(message->size, 0);
	uint32_t point = messages_entry_point(messages, &builder->rows[sender]);
	if (builder->graph->withheld)
		return;
	if (receiver->receives.count >= OP_SUBJECTS || own->sent.count >= OP_SUBJECTS)
		builder_withhold(builder, "over a million messages are on their way at once");
	*GRAPH_ADD(&builder->model->pool, own->sent) =
		(struct sent_message){message->logical_receive,       bytes, message->tag, message->receiver,
	                              own->traits & CALL_SYNCHRONOUS, false};
	struct awaited_end end = {message->physical_receive, message->logical_receive,     bytes,
	                          (int32_t)message->tag,     builder_hold(builder, point), false};
	ARRAY_RESERVE(&builder->model->pool, receiver->receives, receiver->receives.count + 1);
	HEAP_PUSH(receiver->receives, end, END_LESS);
}

/* One call may end and the next begin at the time of a send. The call that begins is the sender. */
G_GNUC_NO_INLINE static void send_held(struct messages *messages, uint64_t now)
{
	size_t kept = 0;
	ARRAY_EACH (held, messages->held) {
		const struct message_row *sender = &messages->rows[held->sender];
		if (sender->in_call && (sender->entered == held->time || held->time < now))
			send(messages, held->sender, &held->message);
		else if (held->time == now)
			messages->held.items[kept++] = *held;
	}
	messages->held.count = kept;
}

void messages_add(struct messages *messages, const struct trace_record *record)
{
	const struct message_row *sender = &messages->rows[record->row];
	if (messages->held.count && messages->held.items->time < record->time)
		send_held(messages, record->time);
	if (G_LIKELY(sender->entered == record->time)) {
		send(messages, record->row, record->message);
		/* A call that takes no time may have ended before its message's record. */
		if (!sender->in_call)
			messages_leave(messages, &messages->builder->rows[record->row]);
	} else if (messages->held.count < OP_SUBJECTS) {
		*GRAPH_ADD(&messages->builder->model->pool, messages->held) =
			(struct held_message){record->time, record->row, *record->message};
	}
}

void messages_enter(struct messages *messages, struct built_row *row, uint32_t traits)
{
	struct message_row *own = &messages->rows[row->index];
	if (messages->held.count && messages->held.items->time < row->now)
		send_held(messages, row->now);
	own->entered = row->now;
	own->traits = traits;
	own->in_call = true;
}

static inline struct posting_call *posting_at(const struct messages *messages, uint32_t row, uint64_t number)
{
	return &messages->postings[(size_t)row * messages->postings_kept + (number & (messages->postings_kept - 1))];
}

/* The oldest posting makes room. If the next one followed it closely, as in a halo exchange, it stands for both. */
static inline void keep_posting(struct messages *messages, uint32_t row, struct posting_call posting)
{
	uint64_t number = messages->rows[row].posting_count++;
	struct posting_call *oldest = posting_at(messages, row, number), *next = posting_at(messages, row, number + 1);
	if (oldest->point && next->from - oldest->from < BURST_NS) {
		builder_replace(messages->builder, &next->point, oldest->point);
		next->from = oldest->from;
	} else {
		builder_release(messages->builder, oldest->point);
	}
	*oldest = posting;
}

void messages_begin_leaving(struct messages *messages, struct built_row *row)
{
	struct builder *builder = messages->builder;
	struct message_row *own = &messages->rows[row->index];
	if (messages->held.count)
		send_held(messages, row->now);

	/* A blocking receive is posted at its entry, which may also be the exit of the call before. */
	uint64_t last = row->now - (!(own->traits & CALL_POSTS) && row->now > own->entered);
	while (own->promises.count && own->promises.items->time <= last) {
		builder_arrive(builder, row, own->promises.items->point, OP_IDEAL | OP_LAST);
		builder_release(builder, own->promises.items->point);
		HEAP_POP(own->promises, END_LESS);
	}
	if (!(own->traits & (CALL_POSTS | CALL_RECEIVES)))
		return;
	keep_posting(
		messages, row->index,
		(struct posting_call){own->entered, last, builder_hold(builder, messages_entry_point(messages, row))});
}

static inline void depend_on_send(struct messages *messages, struct built_row *row, const struct awaited_end *end,
                                  unsigned flags)
{
	struct builder *builder = messages->builder;
	const struct point *sent = &builder->points.items[end->point];
	flags |= OP_REAL | remote_flag(messages, row->index, sent->row);
	if (flags & OP_REMOTE && flags & OP_IDEAL)
		messages_note_transit(messages, row,
		                      end->bytes >= IDEAL_EAGER_LIMIT ? MAX(sent->time, end->posted) : sent->time, 1,
		                      end->bytes);
	if (flags & OP_IDEAL && end->bytes >= ALWAYS_EAGER_BYTES)
		progress_need(messages->progress, sent->row, end->bytes);
	builder_add_edge(builder, row, end->point,
	                 op_edge(WAIT_LATE_SENDER, flags, 1, flags & OP_IDEAL ? end->bytes : 0));
}

/* A probe finds the oldest message that fits and has no receive yet; a call that inspects a request, one that has.
 * Without links, any message may fit a probe. */
static bool probe(struct messages *messages, struct built_row *row)
{
	const struct builder *builder = messages->builder;
	struct message_row *own = &messages->rows[row->index];
	int64_t peer = builder_link(row, TYPE_MPI_PEER), tag = builder_link(row, TYPE_MPI_TAG);
	bool inspects = own->traits & CALL_INSPECTS;
	struct awaited_end *found = NULL;
	for (struct awaited_end *end = own->receives.items;
	     end < own->receives.items + MIN(own->receives.count, MOST_PROBED); end++) {
		const struct point *sent = &builder->points.items[end->point];
		bool fits = peer ? builder->rows[sent->row].task == builder_peer(builder, row, peer) &&
		                            end->tag == tag &&
		                            (inspects ? end->posted <= own->entered : end->posted >= own->entered)
		                 : !inspects;
		if (fits && !end->was_probed && (!found || end->time < found->time))
			found = end;
	}
	if (found) {
		found->was_probed = own->traits & (CALL_TAKES_MESSAGE | CALL_INSPECTS);
		depend_on_send(messages, row, found, 0);
	}
	return found;
}

bool messages_receive(struct messages *messages, struct built_row *row)
{
	struct message_row *own = &messages->rows[row->index];
	bool has_any = false;
	while (own->receives.count && own->receives.items->time <= row->now) {
		if (own->receives.items->time >= own->entered) {
			depend_on_send(messages, row, own->receives.items, OP_IDEAL);
			has_any = true;
		}
		builder_release(messages->builder, own->receives.items->point);
		HEAP_POP(own->receives, END_LESS);
	}
	return has_any || (own->traits & CALL_PROBES && own->receives.count && probe(messages, row));
}

/* The start of the call that posts the message's receive. NO_POINT if that has not begun, or is long past. */
static uint32_t find_posting(struct messages *messages, const struct sent_message *send, uint64_t now)
{
	const struct message_row *receiver = &messages->rows[send->receiver];
	for (uint64_t back = 1; back <= MIN(receiver->posting_count, messages->postings_kept); back++) {
		const struct posting_call *posting =
			posting_at(messages, send->receiver, receiver->posting_count - back);
		if (posting->to < send->posted)
			break;
		if (posting->from <= send->posted)
			return posting->point;
	}
	/* An MPI_Irecv is posted at its exit, but may move the data before that. */
	bool may_post = send->posted < now || send->posted == receiver->entered || receiver->traits & CALL_POSTS;
	return receiver->in_call && receiver->entered <= send->posted && may_post
	               ? messages_entry_point(messages, &messages->builder->rows[send->receiver])
	               : NO_POINT;
}

static uint32_t promise_posting(struct messages *messages, struct built_row *row, const struct sent_message *send)
{
	struct builder *builder = messages->builder;
	struct message_row *receiver = &messages->rows[send->receiver];
	struct awaited_end promise = {send->posted, .point = builder_open(builder, row, OP_IDEAL)};
	if (!promise.point)
		return NO_POINT;
	ARRAY_RESERVE(&builder->model->pool, receiver->promises, receiver->promises.count + 1);
	HEAP_PUSH(receiver->promises, promise, END_LESS);
	return promise.point;
}

static void wait_ideally(struct messages *messages, struct built_row *row, const struct sent_message *send)
{
	uint32_t posting = send->posted > row->now ? NO_POINT : find_posting(messages, send, row->now);
	if (!posting && send->posted >= row->now)
		posting = promise_posting(messages, row, send);
	builder_add_edge(messages->builder, row, posting,
	                 op_edge(WAIT_LATE_RECEIVER, OP_IDEAL | remote_flag(messages, row->index, send->receiver), 1,
	                         send->bytes));
}

void messages_depend_on_posting(struct messages *messages, struct built_row *row, const struct sent_message *send,
                                enum rendezvous_odds odds)
{
	struct builder *builder = messages->builder;
	uint32_t posting = find_posting(messages, send, row->now);
	uint64_t posted = builder_time(builder, posting);
	if (odds == RENDEZVOUS_CERTAIN || (odds == RENDEZVOUS_LIKELY && posted > row->written) ||
	    (odds == RENDEZVOUS_POSSIBLE && posted > row->written + EAGER_SEND_NS) ||
	    builder_explains(builder, row, posted, send->bytes))
		builder_add_edge(builder, row, posting,
		                 op_edge(WAIT_LATE_RECEIVER,
		                         OP_REAL | remote_flag(messages, row->index, send->receiver), 1, send->bytes));
	progress_need(messages->progress, send->receiver, send->bytes);
}

void messages_complete_own_sends(struct messages *messages, struct built_row *row)
{
	struct message_row *own = &messages->rows[row->index];
	for (const struct sent_message *send = own->sent.items; send < own->sent.items + own->sent.count; send++) {
		if (send->bytes >= IDEAL_EAGER_LIMIT)
			wait_ideally(messages, row, send);
		if (own->traits & CALL_COMPLETES_SEND)
			messages_complete_send(messages, row, send);
	}
}

void messages_finish(const struct messages *messages)
{
	struct graph *graph = messages->builder->graph;
	const struct transit *small = &messages->quickest, *large = &messages->widest;
	graph->latency = small->hops ? small->time / small->units : 0;
	graph->ns_per_byte = large->hops ? MAX(large->time - large->hops * graph->latency, 0) / large->units : 0;
}
