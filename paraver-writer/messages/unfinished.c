#include "paraver-writer/messages/unfinished.h"

#include "paraver-writer/messages/link_reader.h"

enum { MOST_LISTED = 1 << 16 }; /* of a process's requests */

struct pending_operation {
	struct spool_posting posting;
	uint64_t order, instance, ticks;
	struct spooled_row *row;
	/* Of a request: how often its number was posted, less how often it was finished. Rows are read one by one, and
	 * a request may finish on another than its own. */
	int64_t balance;
	struct spooled_row *awaiter;
};

/* By the key under which messages are matched. */
struct listed_communicator {
	struct map_key channel;
	uint64_t key;
};

struct process_scan {
	struct run *run;
	const struct matcher *matcher;
	struct spooled_process *process;
	ARRAY(struct pending_operation) requests; /* by number */
	struct map communicators;                 /* those of the unreceived sends */
};

/* What a row's latest MPI call has said. */
struct call_scan {
	uint64_t number, communicator, instance;
	struct pending_operation blocking[2];
	size_t blocking_count;
	ARRAY(uint32_t) awaited;
	uint32_t started; /* the request that it started last */
};

static struct pending_operation *request_with(struct process_scan *scan, uint32_t number)
{
	if (!number || !link_number_is_possible(scan->process, number))
		return NULL;
	while (scan->requests.count <= number)
		*WORKER_ADD(&scan->run->worker, scan->requests) = (struct pending_operation){0};
	return &scan->requests.items[number];
}

static enum unfinished kind_of(const struct pending_operation *operation)
{
	return spool_argument(operation->posting.head) & POST_KIND;
}

static void post(struct process_scan *scan, struct call_scan *call, const struct link_reader *reader,
                 const struct spool_posting *posting, struct pending_operation operation)
{
	operation.posting =
		(struct spool_posting){posting->head, posting->envelope, posting->bytes, SPOOL_WORLD, SPOOL_WORLD};
	if (spool_operation(posting->head) == OP_POST_ON) {
		operation.posting = *posting;
		struct listed_communicator *listed = map_find(&scan->communicators, posting->channel, 0);
		if (listed)
			listed->key = posting->communicator;
	}
	struct pending_operation *request = request_with(scan, spool_high(posting->head));
	call->started = 0;
	if (request && request->ticks <= operation.ticks) {
		operation.balance = request->balance;
		operation.awaiter = request->awaiter;
		*request = operation;
		call->started = spool_high(posting->head);
	}
	if (request)
		request->balance++;
	else if (reader->depth && call->blocking_count < 2)
		call->blocking[call->blocking_count++] = operation;
}

/* A collective's communicator and instance come before its request, or after it if the call starts several. */
static void describe_collective(struct process_scan *scan, const struct call_scan *call)
{
	struct pending_operation *request = request_with(scan, call->started);
	if (request && kind_of(request) == UNFINISHED_COLLECTIVE) {
		request->posting.communicator = call->communicator;
		request->instance = call->instance;
	}
}

static void put(struct process_scan *scan, struct spooled_row *row, uint32_t type, uint64_t value)
{
	uint64_t words[2];
	for (const uint64_t *word = words, *end = spool_put_value(words, type, (int64_t)value); word < end; word++)
		*WORKER_ADD(&scan->run->worker, row->unfinished) = *word;
}

/* Whether a completed receive has taken a non-blocking send, which then waits for nobody. */
static bool was_received(const struct process_scan *scan, const struct pending_operation *send, uint32_t receiver)
{
	const struct map *unreceived = &scan->matcher->unreceived;
	const struct unreceived_send *oldest =
		map_find(unreceived, matcher_channel(scan->process->task, receiver, (uint32_t)send->posting.envelope),
	                 send->posting.channel);
	if (oldest)
		return send->order < oldest->order;
	return scan->matcher->task_flags[receiver] & TASK_COUNTS && unreceived->count < unreceived->limit;
}

/* Leaves out an operation with a rank that is not in the trace. */
static void list(struct process_scan *scan, const struct pending_operation *operation)
{
	const struct run *run = scan->run;
	const struct spool_posting *posting = &operation->posting;
	enum unfinished kind = kind_of(operation);
	uint32_t rank = (uint32_t)(posting->envelope >> 32), tag = (uint32_t)posting->envelope;
	uint32_t task = rank < run->rank_count ? run->task_of_rank[rank] : NO_TASK;
	if ((task == NO_TASK && (rank != SPOOL_ANY || kind == UNFINISHED_SEND)) ||
	    (kind == UNFINISHED_SEND && spool_high(posting->head) && was_received(scan, operation, task)))
		return;

	struct spooled_row *row = operation->awaiter       ? operation->awaiter
	                          : operation->row->in_use ? operation->row
	                                                   : scan->process->rows.items;
	put(scan, row, TYPE_MPI_UNFINISHED, kind);
	if (task != NO_TASK)
		put(scan, row, TYPE_MPI_PEER, task + 1);
	if (tag != SPOOL_ANY)
		put(scan, row, TYPE_MPI_TAG, tag);
	if (posting->communicator != SPOOL_WORLD || kind == UNFINISHED_COLLECTIVE)
		put(scan, row, TYPE_MPI_GROUP,
		    (uint64_t)catalog_number(&run->catalog, (struct catalog_entry){.kind = CATALOG_COMMUNICATOR,
		                                                                   .value = posting->communicator}));
	if (operation->instance)
		put(scan, row, TYPE_MPI_INSTANCE, operation->instance);
	if ((kind == UNFINISHED_SEND || kind == UNFINISHED_UNRECEIVED) && posting->bytes != UINT64_MAX)
		put(scan, row, TYPE_MPI_MESSAGE_SIZE, posting->bytes);
	if (operation->awaiter)
		put(scan, row, TYPE_MPI_AWAITED, 1);
}

static void list_open_call(struct process_scan *scan, struct call_scan *call, struct spooled_row *row)
{
	for (size_t i = 0; i < call->blocking_count; i++) {
		call->blocking[i].awaiter = row;
		list(scan, &call->blocking[i]);
	}
	ARRAY_EACH (number, call->awaited) {
		struct pending_operation *request = request_with(scan, *number);
		if (request)
			request->awaiter = row;
	}
}

static void scan_row(struct process_scan *scan, struct spooled_row *row)
{
	struct link_reader reader = link_reader_on(scan->run, scan->process, row);
	reader.cursor.only_messages = false;
	struct call_scan call = {0};
	uint64_t order = 0, instance = 0;
	for (const uint64_t *words; (words = link_reader_next(&reader, true));) {
		struct pending_operation *request;
		if (call.number != reader.calls)
			call = (struct call_scan){reader.calls,
			                          .awaited = {call.awaited.items, 0, call.awaited.capacity}};
		switch (spool_operation(*words)) {
		case OP_ORDER:
			order = link_order_after(order, *words);
			break;
		case OP_POST:
		case OP_POST_ON:
			order = link_order_after(order, *words);
			post(scan, &call, &reader, (const void *)words,
			     (struct pending_operation){.order = order, .ticks = reader.clock.ticks, .row = row});
			break;
		case OP_RECEIVED:
		case OP_FINISH:
			if ((request = request_with(scan, spool_high(*words))))
				request->balance--;
			break;
		case OP_AWAIT:
			*WORKER_ADD(&scan->run->worker, call.awaited) = spool_high(*words);
			break;
		case OP_INSTANCE:
			instance = spool_long(*words);
			break;
		case OP_NEXT_INSTANCE:
			call.instance = ++instance;
			break;
		case OP_COMMUNICATOR:
			call.communicator = words[1];
			break;
		default:
			break;
		}
		describe_collective(scan, &call);
	}
	if (reader.depth && call.number == reader.calls)
		list_open_call(scan, &call, row);
	worker_free(call.awaited.items);
}

static void list_unreceived(struct process_scan *scan, const struct unreceived_send *send)
{
	const struct listed_communicator *listed = map_find(&scan->communicators, send->key.minor, 0);
	uint32_t rank = scan->run->tasks[(uint16_t)(send->key.major >> 32)].rank;
	if (send->key.major >> 48 == scan->process->task && listed->key)
		list(scan, &(struct pending_operation){{spool_word(OP_POST, UNFINISHED_UNRECEIVED, 0),
		                                        spool_envelope(rank, (uint32_t)send->key.major), send->bytes,
		                                        .communicator = listed->key},
		                                       .row = scan->process->rows.items});
}

void unfinished_find(struct run *run, const struct matcher *matcher)
{
	struct process_scan scan = {
		run, matcher, .communicators = MAP_WITH(&run->worker.allocator, struct listed_communicator, SIZE_MAX)};
	MAP_EACH (const struct unreceived_send, send, &matcher->unreceived)
		((struct listed_communicator *)map_get(&scan.communicators, send->key.minor, 0))->key =
			send->key.minor == SPOOL_WORLD ? SPOOL_WORLD : 0;

	ARRAY_EACH (process, run->processes) {
		if (!spooled_process_may_wait(process) || !process->rows.count)
			continue;
		scan.process = process;
		scan.requests.count = 0;
		ARRAY_EACH (row, process->rows)
			scan_row(&scan, row);
		size_t listed = 0;
		ARRAY_EACH (request, scan.requests)
			if (request->balance > 0 && listed++ < MOST_LISTED)
				list(&scan, request);
		MAP_EACH (const struct unreceived_send, send, &matcher->unreceived)
			list_unreceived(&scan, send);
	}
	worker_free(scan.requests.items);
	map_clear(&scan.communicators);
}
