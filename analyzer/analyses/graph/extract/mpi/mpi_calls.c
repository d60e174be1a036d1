#include "analyzer/analyses/graph/extract/mpi/mpi_calls.h"

#include "analyzer/read/labels.h"
#include "events/label.h"

/* A request that is never completed stays until its number is used again. */
enum { MAX_REQUESTS = 1 << 18 };

/* The key is the task and the request's number; in a trace without links, the row and minus the collective's. */
struct open_request {
	struct map_key key;
	bool is_send;
	union {
		struct sent_message send;
		struct group_member member;
	};
};

void mpi_calls_start(struct mpi_calls *mpi, struct builder *builder)
{
	struct model *model = builder->model;
	uint32_t rows = builder->trace->row_count;
	*mpi = (struct mpi_calls){builder,
	                          {builder, .rows = model_alloc(model, rows * sizeof *mpi->progress.rows)},
	                          .rows = model_alloc(model, rows * sizeof *mpi->rows),
	                          MAP_WITH(&model->pool, struct open_request, MAX_REQUESTS)};
	mpi->lacks_messages = trace_has_note(builder->trace, PARAVER_UNMATCHED_NOTE) ||
	                      trace_has_note(builder->trace, PARAVER_UNCERTAIN_NOTE) ||
	                      trace_has_note(builder->trace, PARAVER_DOUBTFUL_NOTE);
	mpi->lacks_lines = g_strcmp0(labels_value(builder->trace->labels, TYPE_CALLER_LINE, VALUE_UNRESOLVED),
	                             SYMBOL_UNRESOLVED) == 0;
	messages_start(&mpi->messages, builder, &mpi->progress);
	groups_start(&mpi->groups, builder, &mpi->messages);
	epochs_start(&mpi->epochs, &mpi->messages);
	unlinked_start(&mpi->unlinked, &mpi->messages);
}

static void join_group(struct mpi_calls *mpi, struct built_row *row, struct group_member *member,
                       const struct frame_link *links, size_t count)
{
	for (const struct frame_link *link = links; link < links + count; link++) {
		if (link->type == TYPE_MPI_INSTANCE)
			member->instance = link->value;
		else if (link->type == TYPE_MPI_GROUP)
			member->communicator = link->value;
		else if (link->type == TYPE_MPI_ROOT)
			member->is_root = link->value;
		else if (link->type == TYPE_MPI_SEND_SIZE || link->type == TYPE_MPI_RECEIVE_SIZE)
			member->bytes = MAX(member->bytes, (uint64_t)MAX(link->value, 0));
		else if (link->type == TYPE_MPI_PEER && member->traits & CALL_STARTS)
			member->traits |= CALL_NEIGHBOURS;
	}
	groups_join(&mpi->groups, row, member, links, count);
}

void mpi_calls_enter(struct mpi_calls *mpi, struct built_row *row)
{
	struct builder *builder = mpi->builder;
	struct calling_row *own = &mpi->rows[row->index];
	const struct model_call *call = &row->model->call;
	uint32_t traits = call_traits(call->value);
	own->type = call->type;
	own->value = call->value;
	struct graph_code code = {
		.kind = CODE_MPI, call->type, TYPE_CALLER_LINE, call->value, .line = call->caller_line};
	if (mpi->lacks_lines && code.line == VALUE_UNRESOLVED) {
		code.line_type = TYPE_CALLER;
		code.line = call->caller;
	}
	own->place = places_child(&builder->places, row->place, code);
	builder_name_work(builder, row, own->place);
	if (row->slack.time &&
	    !(traits & CALL_ENDS_POLLING && builder->graph->places.items[row->slack.place].kind == CODE_MPI))
		builder_end_slack(builder, row);
	progress_enter(&mpi->progress, row);
	messages_enter(&mpi->messages, row, traits);

	if (call->type == TYPE_MPI_ONE_SIDED)
		epochs_signal(&mpi->epochs, row);
	if (!mpi->groups.has_links)
		unlinked_enter(&mpi->unlinked, row, call->value);

	bool is_collective = call->type == TYPE_MPI_COLLECTIVE && !(traits & CALL_PREPARES);
	bool starts_or_ends = call->value == MPI_VALUE_INIT || call->value == MPI_VALUE_FINALIZE;
	if (!is_collective && !starts_or_ends && (traits & CALL_STARTS || !builder_link(row, TYPE_MPI_INSTANCE)))
		return;
	own->member = (struct group_member){starts_or_ends ? GROUP_OF_START_AND_END : call->communicator,
	                                    starts_or_ends ? call->value : 0, call->value, .traits = traits,
	                                    .is_ideal = is_collective || call->value == MPI_VALUE_INIT};
	join_group(mpi, row, &own->member, row->links.items, starts_or_ends ? 0 : row->links.count);
}

static void complete_request(struct mpi_calls *mpi, struct built_row *row, struct open_request *request)
{
	if (request->is_send && row)
		messages_complete_send(&mpi->messages, row, &request->send);
	else if (!request->is_send)
		groups_complete(&mpi->groups, row, &request->member);
}

static void keep_request(struct mpi_calls *mpi, uint64_t owner, int64_t number, struct open_request request)
{
	struct open_request *kept = map_get(&mpi->requests, owner, (uint64_t)number);
	if (!kept) {
		builder_withhold(mpi->builder, "over %d requests are pending at once", MAX_REQUESTS);
		return;
	}
	complete_request(mpi, NULL, kept);
	request.key = kept->key;
	*kept = request;
}

static void finish_request(struct mpi_calls *mpi, struct built_row *row, uint64_t owner, int64_t number)
{
	struct open_request *request = map_find(&mpi->requests, owner, (uint64_t)number);
	if (request) {
		complete_request(mpi, row, request);
		map_remove(&mpi->requests, owner, (uint64_t)number);
	}
}

/* Takes from the call's messages the one that the links describe. */
static bool take_send(struct mpi_calls *mpi, struct built_row *row, const struct frame_link *links, size_t count,
                      struct sent_message *found)
{
	struct message_row *own = &mpi->messages.rows[row->index];
	ARRAY_EACH (send, own->sent) {
		bool fits = true;
		for (const struct frame_link *link = links; link < links + count; link++)
			if (link->type == TYPE_MPI_PEER)
				fits &= builder_peer(mpi->builder, row, link->value) ==
				        mpi->builder->rows[send->receiver].task;
			else if (link->type == TYPE_MPI_TAG)
				fits &= link->value == send->tag;
		if (fits && !send->has_request) {
			send->has_request = true;
			*found = *send;
			return true;
		}
	}
	return false;
}

/* `links` starts with the request's number, and has its details if the call starts persistent requests. */
static void start_request(struct mpi_calls *mpi, struct built_row *row, const struct frame_link *links, size_t count)
{
	struct group_member *member = &mpi->rows[row->index].member;
	struct open_request request = {0};
	bool is_collective = false;
	for (size_t i = 0; i < count; i++)
		is_collective |= links[i].type == TYPE_MPI_INSTANCE;
	if (member->operation) {
		request.member = *member;
		request.member.traits |= CALL_NON_BLOCKING;
		*member = (struct group_member){0};
	} else if (is_collective) {
		request.member = (struct group_member){.value = mpi->rows[row->index].value,
		                                       .traits = CALL_STARTS | CALL_NON_BLOCKING};
		join_group(mpi, row, &request.member, links, count);
	} else {
		request.is_send = !(mpi->messages.rows[row->index].traits & CALL_BUFFERS) &&
		                  take_send(mpi, row, links, count, &request.send);
	}
	keep_request(mpi, row->task, links->value, request);
}

static void start_requests(struct mpi_calls *mpi, struct built_row *row)
{
	for (const struct frame_link *link = row->links.items, *end = link + row->links.count, *next; link < end;
	     link = next) {
		for (next = link + 1; next < end && next->type != TYPE_MPI_REQUEST_STARTED;)
			next++;
		if (link->type == TYPE_MPI_REQUEST_STARTED)
			start_request(mpi, row, link, (size_t)(next - link));
	}
}

/* As Dimemas does, an MPI_Wait that has no message is taken to complete the oldest pending collective. */
static void pair_without_links(struct mpi_calls *mpi, struct built_row *row, uint32_t traits, bool has_message)
{
	struct calling_row *own = &mpi->rows[row->index];
	if (own->member.operation && traits & CALL_NON_BLOCKING) {
		keep_request(mpi, row->index, -++own->started_count, (struct open_request){.member = own->member});
		own->member = (struct group_member){0};
	} else if (traits & CALL_WAITS && !has_message && own->waited_count < own->started_count) {
		finish_request(mpi, row, row->index, -++own->waited_count);
	}
}

/* A message that was sent before the window is missing too, but has arrived or is about to. */
static void note_unexplained(struct mpi_calls *mpi, const struct built_row *row, bool has_message)
{
	const struct message_row *call = &mpi->messages.rows[row->index];
	struct calling_row *own = &mpi->rows[row->index];
	if (row->now - call->entered < EVIDENT_WAIT_NS || call->entered <= mpi->builder->graph->span.from)
		return;
	if (call->traits & CALL_RECEIVES ? !has_message && !call->sent.count
	                                 : call->traits & (CALL_ENDS_ACCESS | CALL_ENDS_EXPOSURE) &&
	                                           !row->links.count && !mpi->groups.has_links)
		own->unexplained += row->now - call->entered;
}

void mpi_calls_leave(struct mpi_calls *mpi, struct built_row *row)
{
	struct calling_row *own = &mpi->rows[row->index];
	const struct message_row *call = &mpi->messages.rows[row->index];
	uint32_t traits = call->traits;
	if (mpi->messages.held.count || call->promises.count || traits & (CALL_POSTS | CALL_RECEIVES))
		messages_begin_leaving(&mpi->messages, row);
	if (row->links.count) {
		if (!own->member.operation && !(traits & CALL_STARTS) && builder_link(row, TYPE_MPI_INSTANCE)) {
			own->member = (struct group_member){.value = own->value, .traits = traits};
			join_group(mpi, row, &own->member, row->links.items, row->links.count);
		}
		start_requests(mpi, row);
	}

	bool has_message = call->receives.count && messages_receive(&mpi->messages, row);
	note_unexplained(mpi, row, has_message);
	if (!mpi->groups.has_links)
		pair_without_links(mpi, row, traits, has_message);
	if (own->member.operation)
		groups_complete(&mpi->groups, traits & CALL_NON_BLOCKING ? NULL : row, &own->member);
	if (call->sent.count && traits & (CALL_COMPLETES_SEND | CALL_STARTS))
		messages_complete_own_sends(&mpi->messages, row);
	ARRAY_EACH (link, row->links)
		if (link->type == TYPE_MPI_REQUEST_COMPLETED)
			finish_request(mpi, row, row->task, link->value);
	if (own->type == TYPE_MPI_ONE_SIDED)
		epochs_leave(&mpi->epochs, row);
	if (!mpi->groups.has_links)
		unlinked_leave(&mpi->unlinked, row, own->value);
	if (mpi->progress.partners.count)
		progress_depend(&mpi->progress, row, own->place);

	if (G_UNLIKELY(mpi->lacks_messages) && !mpi->builder->has_edges &&
	    (traits & (CALL_ENDS_POLLING | CALL_RECEIVES | CALL_INSPECTS)) == CALL_ENDS_POLLING)
		own->unexplained += row->now - call->entered + row->slack.time;
	/* The call that completes the request says what the polling was for. */
	if (G_UNLIKELY(traits & CALL_INSPECTS) && !mpi->builder->has_edges && row->slack.time)
		row->slack.time += row->now - call->entered;
	else
		builder_end_wait(mpi->builder, row, own->place);
	messages_leave(&mpi->messages, row);
	progress_leave(&mpi->progress, row, row->now);
}
