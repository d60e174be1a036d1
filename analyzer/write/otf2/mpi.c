#include "analyzer/write/otf2/mpi.h"

#include "analyzer/analyses/graph/extract/mpi/call_traits.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"

enum { MOST_PENDING = 1 << 18 };

/* The key is the task and the communicator's ID. */
struct collective_count {
	struct map_key key;
	uint64_t calls;
};

/* The key is the communicator and the instance. */
struct gathering {
	struct map_key key;
	uint64_t meeting, last_entry, first_exit;
	int64_t value;
	uint32_t members, root;
	bool is_mixed; /* its members make different calls */
};

/* The key is the task and the request's number in the trace. */
struct pending_request {
	struct map_key key;
	uint64_t request;
	bool is_collective;
	uint64_t meeting, sent, received;
};

/* What a call's links say of a request that it starts. */
struct started_request {
	int64_t number, peer, tag, group;
	bool has_tag, is_taken;
};

struct waiting_send {
	uint64_t time;
	struct trace_message message;
};

/* What the trace has told of a row's open call. */
struct call_facts {
	int64_t group, instance;
	uint64_t sent, received;
	bool is_root;
};

struct stepping_call {
	struct call_facts facts;
	ARRAY(struct started_request) started;
	ARRAY(int64_t) completed;
	ARRAY(struct waiting_send) sends; /* a message may come before its call's entry */
};

struct mpi_steps {
	struct model *model;
	struct archive_definitions *definitions;
	struct steps *steps;
	struct map counts, gatherings, requests;
	bool has_instances;
	uint64_t last_request;
	struct stepping_call rows[];
};

#define APPEND(mpi, array, ...)                                                             \
	do {                                                                                \
		ARRAY_RESERVE(&(mpi)->model->pool, array, (array).count + 1);               \
		(array).items[(array).count++] = (__typeof__(*(array).items)){__VA_ARGS__}; \
	} while (0)

static uint32_t task_of(const struct mpi_steps *mpi, uint32_t row)
{
	return mpi->model->trace->rows[row].task;
}

static uint64_t count_collective(struct map *counts, uint32_t task, const struct model_call *call)
{
	struct collective_count *count = map_get(counts, task, (uint64_t)call->communicator);
	return count ? ++count->calls : 0;
}

void mpi_steps_take_link(struct mpi_steps *mpi, const struct trace_record *event)
{
	struct stepping_call *call = &mpi->rows[event->row];
	struct started_request none,
		*last = call->started.count ? &call->started.items[call->started.count - 1] : &none;
	switch (event->type) {
	case TYPE_MPI_REQUEST_STARTED:
		if (call->started.count < MOST_PENDING)
			APPEND(mpi, call->started, .number = event->value);
		break;
	case TYPE_MPI_REQUEST_COMPLETED:
		if (call->completed.count < MOST_PENDING)
			APPEND(mpi, call->completed, event->value);
		break;
	case TYPE_MPI_GROUP:
		*(call->started.count ? &last->group : &call->facts.group) = event->value;
		break;
	case TYPE_MPI_INSTANCE:
		call->facts.instance = event->value;
		last->is_taken = true;
		break;
	case TYPE_MPI_PEER:
		last->peer = event->value;
		break;
	case TYPE_MPI_TAG:
		last->tag = event->value;
		last->has_tag = true;
		break;
	case TYPE_MPI_ROOT:
		call->facts.is_root = event->value;
		break;
	case TYPE_MPI_SEND_SIZE:
		call->facts.sent = (uint64_t)MAX(event->value, 0);
		break;
	case TYPE_MPI_RECEIVE_SIZE:
		call->facts.received = (uint64_t)MAX(event->value, 0);
		break;
	default:
		break;
	}
}

/* The request that the call starts for this message, or NULL. Those before `first` are taken. */
static struct started_request *take_request(struct mpi_steps *mpi, struct stepping_call *call, size_t *first,
                                            const struct trace_message *message)
{
	const struct trace *trace = mpi->model->trace;
	uint32_t task = task_of(mpi, message->receiver);
	int64_t peer = task - trace->applications[trace->tasks[task].application - 1].first_task + 1;
	for (size_t i = *first; i < call->started.count; i++) {
		struct started_request *request = &call->started.items[i];
		*first += i == *first && request->is_taken;
		if (!request->is_taken && (!request->peer || request->peer == peer) &&
		    (!request->has_tag || request->tag == message->tag)) {
			request->is_taken = true;
			return request;
		}
	}
	return NULL;
}

/* A message whose communicator is not known, as in Extrae's traces, is on the world's. */
static void add_message(struct mpi_steps *mpi, uint32_t row, const struct waiting_send *send, int64_t group,
                        uint64_t request)
{
	const struct trace_message *message = &send->message;
	uint32_t sender = task_of(mpi, row), receiver = task_of(mpi, message->receiver);
	OTF2_CommRef communicator = group ? archive_communicator(mpi->definitions, sender, group) : ARCHIVE_WORLD;
	uint32_t from = archive_rank(mpi->definitions, communicator, sender),
		 to = archive_rank(mpi->definitions, communicator, receiver);
	if (from == UINT32_MAX || to == UINT32_MAX) {
		communicator = ARCHIVE_WORLD;
		from = sender;
		to = receiver;
	}
	uint64_t tag = (uint64_t)message->tag, bytes = (uint64_t)MAX(message->size, 0), receive = ++mpi->last_request;
	STEPS_ADD(mpi->steps, row, STEP_SEND, send->time, step_peer(communicator, to), tag, bytes, request);

	uint64_t start = trace_span(mpi->model->trace).from, arrival = MAX(message->physical_receive, start),
		 posting = CLAMP(message->logical_receive, start, arrival);
	*sorter_add(&mpi->steps->receives) =
		(struct sorter_item){{message->receiver, 2 * posting + (posting < arrival), receive, false}};
	*sorter_add(&mpi->steps->receives) = (struct sorter_item){
		{message->receiver, 2 * arrival, receive, true, step_peer(communicator, from), tag, bytes}};
}

static void complete_request(struct mpi_steps *mpi, uint32_t row, uint64_t time, const struct pending_request *pending)
{
	if (!pending->is_collective) {
		STEPS_ADD(mpi->steps, row, STEP_SENT, time, pending->request);
		return;
	}
	STEPS_ADD(mpi->steps, row, STEP_COLLECTIVE_DONE, time, pending->meeting, pending->sent, pending->received,
	          pending->request);
	steps_meeting(mpi->steps, pending->meeting)->unfinished--;
}

/* A request that has no number is completed by the call that starts it. */
static void keep_request(struct mpi_steps *mpi, uint32_t row, uint64_t time, const struct started_request *started,
                         struct pending_request pending)
{
	struct pending_request *kept =
		started ? map_get(&mpi->requests, task_of(mpi, row), (uint64_t)started->number) : NULL;
	if (kept) {
		pending.key = kept->key;
		*kept = pending;
	} else {
		complete_request(mpi, row, time, &pending);
	}
}

/* One call may end and the next begin at the time of a send. The call that begins is the sender. */
static bool is_sent_by(const struct waiting_send *send, uint64_t time)
{
	return send->time + (send->message.physical_send > send->time) <= time;
}

void mpi_steps_add_loose_sends(struct mpi_steps *mpi, uint32_t row, uint64_t before)
{
	ARRAY_EACH (send, mpi->rows[row].sends)
		if (send->time < before)
			add_message(mpi, row, send, 0, 0);
	ARRAY_KEEP(send, mpi->rows[row].sends, send->time >= before);
}

/* Times must not go back, so of several sends that complete at once, only the last does so at the call's end. */
static void add_sends(struct mpi_steps *mpi, uint32_t row, int64_t value, uint64_t time)
{
	struct stepping_call *call = &mpi->rows[row];
	bool blocks = call_traits(value) & CALL_COMPLETES_SEND || value == MPI_VALUE_BSEND;
	size_t first = 0;
	ARRAY_EACH (send, call->sends) {
		if (!is_sent_by(send, time))
			continue;
		const struct started_request *started = blocks ? NULL : take_request(mpi, call, &first, &send->message);
		uint64_t request = blocks ? 0 : ++mpi->last_request;
		add_message(mpi, row, send, started && started->group ? started->group : call->facts.group, request);
		if (request)
			keep_request(mpi, row, send == call->sends.items + call->sends.count - 1 ? time : send->time,
			             started, (struct pending_request){.request = request});
	}
	ARRAY_KEEP(send, call->sends, !is_sent_by(send, time));
}

void mpi_steps_take_message(struct mpi_steps *mpi, const struct trace_record *record)
{
	const struct trace *trace = mpi->model->trace;
	const struct trace_message *message = record->message;
	if (trace->rows[record->row].device || trace->rows[message->receiver].device ||
	    message->physical_receive > trace_span(trace).to)
		return;
	struct stepping_call *call = &mpi->rows[record->row];
	if (call->sends.count == MOST_PENDING)
		mpi_steps_add_loose_sends(mpi, record->row, UINT64_MAX);
	APPEND(mpi, call->sends, record->time, *message);
}

/* Calls that were counted wrongly, as in a trace that was cut, show by differing or by not meeting in time. */
static void close_gathering(struct mpi_steps *mpi, const struct gathering *gathering)
{
	const struct archive_collective *collective = archive_collective(gathering->value);
	bool has_root = call_traits(gathering->value) & (CALL_FROM_ROOT | CALL_TO_ROOT);
	bool is_apart = !mpi->has_instances && mpi->model->trace->excerpt && mpi_value_synchronizes(gathering->value) &&
	                gathering->last_entry > gathering->first_exit;
	if (!gathering->is_mixed && !is_apart && (!has_root || gathering->root != OTF2_COLLECTIVE_ROOT_NONE)) {
		struct step_meeting *meeting = steps_meeting(mpi->steps, gathering->meeting);
		*meeting = (struct step_meeting){true, (uint32_t)gathering->key.major, collective->operation,
		                                 has_root ? gathering->root : OTF2_COLLECTIVE_ROOT_NONE,
		                                 meeting->unfinished};
	}
	map_remove(&mpi->gatherings, gathering->key.major, gathering->key.minor);
}

/* False if the call's operation is not known. */
static bool gather(struct mpi_steps *mpi, uint32_t row, const struct model_call *call, uint64_t time, uint64_t *meeting)
{
	const struct call_facts *facts = &mpi->rows[row].facts;
	uint32_t task = task_of(mpi, row);
	uint64_t start = trace_span(mpi->model->trace).from;
	uint64_t instance = mpi->has_instances                ? (uint64_t)facts->instance
	                    : start && call->entered <= start ? 0
	                                                      : count_collective(&mpi->counts, task, call);
	if (!archive_collective(call->value))
		return false;
	mpi->steps->unwritten_collectives++;
	OTF2_CommRef communicator =
		call->communicator ? archive_communicator(mpi->definitions, task, call->communicator) : ARCHIVE_WORLD;
	uint32_t rank = archive_rank(mpi->definitions, communicator, task);
	struct gathering *gathering =
		instance && rank != UINT32_MAX ? map_get(&mpi->gatherings, communicator, instance) : NULL;
	if (!gathering)
		return false;
	if (!gathering->members)
		*gathering = (struct gathering){gathering->key, mpi->steps->meeting_count++, .first_exit = time,
		                                call->value, .root = OTF2_COLLECTIVE_ROOT_NONE};
	gathering->last_entry = MAX(gathering->last_entry, call->entered);
	gathering->is_mixed |= gathering->value != call->value;
	gathering->root = facts->is_root ? rank : gathering->root;
	*meeting = gathering->meeting;
	if (++gathering->members == mpi->definitions->communicators.items[communicator].size)
		close_gathering(mpi, gathering);
	return true;
}

static void add_collective(struct mpi_steps *mpi, uint32_t row, const struct model_call *call, uint64_t time)
{
	const struct stepping_call *own = &mpi->rows[row];
	uint64_t meeting, sent = own->facts.sent, received = own->facts.received;
	if (!gather(mpi, row, call, time, &meeting))
		return;
	if (!(call_traits(call->value) & CALL_NON_BLOCKING)) {
		STEPS_ADD(mpi->steps, row, STEP_COLLECTIVE, call->entered, meeting, sent, received, time);
		return;
	}
	steps_meeting(mpi->steps, meeting)->unfinished++;
	uint64_t request = ++mpi->last_request;
	STEPS_ADD(mpi->steps, row, STEP_COLLECTIVE_POST, call->entered, meeting, request);
	keep_request(mpi, row, time, own->started.count ? own->started.items : NULL,
	             (struct pending_request){.request = request, true, meeting, sent, received});
}

void mpi_steps_end_call(struct mpi_steps *mpi, uint32_t row, const struct model_call *call, uint64_t time)
{
	struct stepping_call *own = &mpi->rows[row];
	if (own->sends.count)
		add_sends(mpi, row, call->value, time);
	if (call->type == TYPE_MPI_COLLECTIVE)
		add_collective(mpi, row, call, time);
	ARRAY_EACH (number, own->completed) {
		const struct pending_request *pending = map_find(&mpi->requests, task_of(mpi, row), (uint64_t)*number);
		if (pending) {
			complete_request(mpi, row, time, pending);
			map_remove(&mpi->requests, task_of(mpi, row), (uint64_t)*number);
		}
	}
	own->facts = (struct call_facts){0};
	own->started.count = own->completed.count = 0;
}

struct mpi_steps *mpi_steps_new(struct model *model, struct archive_definitions *definitions, struct steps *steps,
                                const struct map *earlier)
{
	struct mpi_steps *mpi = model_alloc(model, sizeof *mpi + model->trace->row_count * sizeof *mpi->rows);
	*mpi = (struct mpi_steps){model,
	                          definitions,
	                          steps,
	                          MAP_WITH(&model->pool, struct collective_count, MOST_PENDING),
	                          MAP_WITH(&model->pool, struct gathering, MOST_PENDING),
	                          MAP_WITH(&model->pool, struct pending_request, MOST_PENDING),
	                          .has_instances = labels_type(model->trace->labels, TYPE_MPI_INSTANCE)};
	MAP_EACH (const struct collective_count, count, earlier)
		*(struct collective_count *)map_add(&mpi->counts, count->key.major, count->key.minor) = *count;
	return mpi;
}

struct earlier_counts {
	const struct trace *trace;
	struct map counts;
};

static enum model_interest follow_calls(G_GNUC_UNUSED void *earlier, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	return type_is_mpi_call(type) ? FOLLOW_FRAMES : FOLLOW_NOTHING;
}

static void count_earlier(void *context, const struct model_row *row, const struct model_frame *frame,
                          G_GNUC_UNUSED uint64_t time)
{
	struct earlier_counts *earlier = context;
	if (frame->type == TYPE_MPI_COLLECTIVE)
		count_collective(&earlier->counts, earlier->trace->rows[row->index].task, &row->call);
}

struct map mpi_steps_count_earlier(struct trace *trace)
{
	struct earlier_counts earlier = {trace, MAP_WITH(&trace_allocator, struct collective_count, MOST_PENDING)};
	struct time_window window = trace->window;
	if (!window.from || labels_type(trace->labels, TYPE_MPI_INSTANCE))
		return earlier.counts;
	trace->window = (struct time_window){0, window.from + 1};
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(trace, &model)) {
		map_clear(&earlier.counts);
		model_add_visitor(model,
		                  (struct model_visitor){&earlier, .interest = follow_calls, .leave = count_earlier});
	}
	trace->window = window;
	return earlier.counts;
}
