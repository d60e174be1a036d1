#include "analyzer/model/model.h"

#include <sys/mman.h>

#include "analyzer/read/labels.h"
#include "tools-common/both.h"

#define HOT static inline __attribute__((always_inline))

/* Runs the statement with `visitor` set to each visitor whose bit is in `bits`. */
#define FOR_EACH_VISITOR(visitor, model, bits)                                                                 \
	for (uint32_t rest_ = (bits); rest_; rest_ &= rest_ - 1)                                               \
		for (const struct model_visitor *visitor = &(model)->visitors[(unsigned)__builtin_ctz(rest_)]; \
		     visitor; visitor = NULL)

/* What to do with the events of a type. There are two caches of these: for threads' rows and for devices'. */
struct type_route {
	uint32_t type, exit_type;
	uint32_t line_type;                      /* 0 unless a visitor needs lines */
	uint32_t as_frames, as_events;           /* the visitors that follow the type so */
	uint32_t to_enter, to_leave, if_ignored; /* those of as_frames that have `enter`, `leave` and `event` */
	bool nests, is_mpi_call;
	bool changes_row; /* else the events only pass through the model */
};

enum { ROUTE_BITS = 10, ROUTES = 1 << ROUTE_BITS, HUGE_PAGE = 2 << 20, ROWS_A_JOB = 1 << 15 };

/* The pool's context is the set of its blocks. */
static void *resize_in_pool(void *blocks, void *memory, size_t bytes)
{
	g_hash_table_steal(blocks, memory);
	if ((memory = g_realloc(memory, bytes)))
		g_hash_table_add(blocks, memory);
	return memory;
}

void *model_alloc(struct model *model, size_t size)
{
	void *memory = g_malloc0(size);
	g_hash_table_add(model->pool.context, memory);
	return memory;
}

/* For an array that is used all over. With many rows, its page faults would take longer than reading a window does. */
static void *alloc_in_huge_pages(struct model *model, size_t size)
{
	if (size < HUGE_PAGE)
		return model_alloc(model, size);
	char *block = model_alloc(model, size + 2 * HUGE_PAGE), *start = block + -(uintptr_t)block % HUGE_PAGE;
	madvise(start, size + -size % HUGE_PAGE, MADV_HUGEPAGE);
	return start;
}

struct new_rows {
	struct model *model;
	struct model_frame *first_frames;
};

static void start_rows(void *context, unsigned part)
{
	const struct new_rows *new = context;
	struct model *model = new->model;
	for (uint32_t i = part * ROWS_A_JOB; i < MIN((part + 1) * ROWS_A_JOB, model->trace->row_count); i++) {
		new->first_frames[i].type = 0; /* its page fault is taken here, where two threads share those */
		model->rows[i].index = i;
		model->rows[i].frames = frames_new(&new->first_frames[i]);
		model->rows[i].state.begin = trace_span(model->trace).from;
		model->rows[i].routes = model->routes + (model->trace->rows[i].device ? ROUTES : 0);
	}
}

struct model *model_new(const struct trace *trace)
{
	struct model *model = g_new(struct model, 1);
	*model = (struct model){trace, .pool = {resize_in_pool, g_hash_table_new_full(NULL, NULL, g_free, NULL)}};
	model->rows = alloc_in_huge_pages(model, trace->row_count * sizeof *model->rows);
	model->routes = model_alloc(model, sizeof *model->routes * 2 * ROUTES);
	model->collectives = collectives_new(&model->pool);
	model->names_communicators = !trace->has_pcf || labels_type(trace->labels, TYPE_MPI_COMMUNICATOR);
	/* Type 0 belongs in the first entry of a cache, which must not seem to hold it already. */
	model->routes[0].type = model->routes[ROUTES].type = 1;
	struct new_rows new = {model, alloc_in_huge_pages(model, trace->row_count * sizeof *new.first_frames)};
	run_each(start_rows, &new, (trace->row_count + ROWS_A_JOB - 1) / ROWS_A_JOB, true);
	return model;
}

void model_free(struct model *model)
{
	FOR_EACH_VISITOR (visitor, model, (1U << model->visitor_count) - 1)
		if (visitor->free)
			visitor->free(visitor->context);
	for (uint32_t i = 0; i < model->trace->row_count; i++) {
		frames_clear(&model->rows[i].frames);
		g_clear_pointer(&model->rows[i].messages.heap.items, g_free);
	}
	g_hash_table_unref(model->pool.context);
	g_free(model);
}

unsigned model_add_visitor(struct model *model, struct model_visitor visitor)
{
	g_assert(model->visitor_count < MODEL_MAX_VISITORS);
	uint32_t bit = 1U << model->visitor_count;
	model->with_interest |= visitor.interest ? bit : 0;
	model->with_state |= visitor.state ? bit : 0;
	model->with_message |= visitor.message ? bit : 0;
	model->with_call_message |= visitor.call_message ? bit : 0;
	model->with_join |= visitor.join ? bit : 0;
	model->visitors[model->visitor_count] = visitor;
	return model->visitor_count++;
}

unsigned model_take_slot(struct model *model)
{
	g_assert(model->slots_taken < FRAME_SLOTS);
	return model->slots_taken++;
}

static struct type_route ask_visitors(const struct model *model, uint32_t type, bool on_device)
{
	struct type_route route = {.type = type, .nests = type_nests(type), .is_mpi_call = type_is_mpi_call(type)};
	route.exit_type = route.is_mpi_call ? TYPE_MPI_POINT_TO_POINT : type;
	FOR_EACH_VISITOR (visitor, model, model->with_interest) {
		uint32_t bit = 1U << (visitor - model->visitors);
		enum model_interest interest = visitor->interest(visitor->context, type, on_device);
		route.as_events |= interest == FOLLOW_EVENTS ? bit : 0;
		if (interest != FOLLOW_FRAMES)
			continue;
		route.as_frames |= bit;
		route.to_enter |= visitor->enter ? bit : 0;
		route.to_leave |= visitor->leave ? bit : 0;
		route.if_ignored |= visitor->event ? bit : 0;
		if (visitor->needs_lines)
			route.line_type = type_row(type)->line_type;
	}
	route.changes_row =
		route.as_frames || type == TYPE_MPI_COMMUNICATOR || type == TYPE_CALLER || type == TYPE_CALLER_LINE;
	return route;
}

HOT const struct type_route *find_route(const struct model *model, const struct model_row *row, uint32_t type)
{
	struct type_route *route = &row->routes[type * 0x9e3779b9 >> (32 - ROUTE_BITS)];
	if (G_UNLIKELY(route->type != type))
		*route = ask_visitors(model, type, row->routes != model->routes);
	return route;
}

static void join_collective(struct model *model, struct model_row *row)
{
	struct model_call *call = &row->call;
	call->awaits_communicator = false;
	call->collective = collectives_join(&model->collectives, model->trace, model->trace->rows[row->index].task,
	                                    call->communicator, call->value, call->entered);
	const struct collective *collective = collectives_find(&model->collectives, call->collective);
	FOR_EACH_VISITOR (visitor, model, collective ? model->with_join : 0)
		visitor->join(visitor->context, row, collective);
}

HOT void end_call(struct model *model, struct model_row *row, uint64_t time)
{
	for (const struct call_message *end; (end = call_messages_before(&row->messages, time + 1));) {
		FOR_EACH_VISITOR (visitor, model, end->time >= row->call.entered ? model->with_call_message : 0)
			visitor->call_message(visitor->context, row, end, time);
		call_messages_pop(&row->messages);
	}
	row->call.is_open = row->call.awaits_communicator = false;
}

/* False if there is no frame to leave. */
HOT bool leave(struct model *model, struct model_row *row, const struct type_route *route, uint64_t time)
{
	if (G_UNLIKELY(row->frames.too_deep) && route->nests) {
		row->frames.too_deep--;
		return false;
	}
	struct model_frame *frame =
		route->is_mpi_call && !row->call.is_open ? NULL : frames_find(&row->frames, route->exit_type);
	if (!frame)
		return false;
	if (route->is_mpi_call)
		end_call(model, row, time);
	uint32_t visitors = frame->visitors & route->to_leave;
	frame->visitors = 0;
	FOR_EACH_VISITOR (visitor, model, visitors)
		visitor->leave(visitor->context, row, frame, time);
	frames_remove(&row->frames, frame);
	return true;
}

/* False if the frame is too deep. */
HOT bool push(struct model *model, struct model_row *row, const struct type_route *route, uint64_t time, int64_t value,
              int64_t line)
{
	struct model_frame *frame = frames_push(&row->frames, route->nests);
	if (!frame)
		return false;
	frame->entered = time;
	frame->value = value;
	frame->line = line;
	frame->type = route->type;
	frame->exit_type = route->exit_type;
	frame->visitors = route->as_frames;
	FOR_EACH_VISITOR (visitor, model, route->to_enter)
		visitor->enter(visitor->context, row, frame);
	return true;
}

void model_reopen(struct model *model, struct model_row *row, uint32_t type, int64_t value, uint64_t entered)
{
	const struct type_route *route = find_route(model, row, type);
	if (route->as_frames)
		push(model, row, route, entered, value, 0);
}

/* `next` is the record after the entry, or NULL. A frame's line directly follows its entry. */
HOT bool enter(struct model *model, struct model_row *row, const struct type_route *route,
               const struct trace_record *entry, const struct trace_record *next)
{
	if (!route->nests)
		leave(model, row, route, entry->time);
	if (route->is_mpi_call)
		row->call = (struct model_call){.entered = entry->time,
		                                .value = entry->value,
		                                .type = entry->type,
		                                .is_open = true,
		                                .awaits_communicator =
		                                        model->with_join && entry->type == TYPE_MPI_COLLECTIVE};
	bool has_line = route->line_type && next && next->type == route->line_type && next->kind == RECORD_EVENT &&
	                next->row == entry->row;
	bool entered = push(model, row, route, entry->time, entry->value, has_line ? next->value : 0);
	if (row->call.awaits_communicator && !model->names_communicators)
		join_collective(model, row);
	return entered;
}

HOT void take_event(struct model *model, struct model_row *row, const struct type_route *route,
                    const struct trace_record *event, const struct trace_record *next)
{
	uint32_t visitors = route->as_events;
	if (route->as_frames) {
		if (!(event->value ? enter(model, row, route, event, next) : leave(model, row, route, event->time)))
			visitors |= route->if_ignored;
	} else if (event->type == TYPE_MPI_COMMUNICATOR && row->call.is_open) {
		row->call.communicator = event->value;
		if (row->call.awaits_communicator)
			join_collective(model, row);
	} else if (event->type == TYPE_CALLER) {
		row->call.caller = event->value;
	} else if (event->type == TYPE_CALLER_LINE) {
		row->call.caller_line = event->value;
	}
	FOR_EACH_VISITOR (visitor, model, visitors)
		visitor->event(visitor->context, row, event);
}

bool model_take_event(struct model *model, struct model_row *row, const struct trace_record *event)
{
	uint64_t depth = row->frames.open.count + row->frames.too_deep;
	take_event(model, row, find_route(model, row, event->type), event, NULL);
	return event->value || row->frames.open.count + row->frames.too_deep < depth;
}

static void take_held_entry(struct model *model, const struct trace_record *next)
{
	const struct trace_record *entry = &model->held_entry;
	struct model_row *row = &model->rows[entry->row];
	take_event(model, row, find_route(model, row, entry->type), entry, next);
	model->held_entry.kind = 0;
}

HOT void take_state(struct model *model, struct model_row *row, const struct trace_record *record)
{
	struct state_track next = {record->time, record->end, 0, record->state};
	uint64_t pending = row->state.end > record->time ? row->state.end : row->state.other_end;
	if (G_UNLIKELY(pending > record->time))
		next = (struct state_track){record->time, MIN(pending, record->end), MAX(pending, record->end),
		                            record->state};
	FOR_EACH_VISITOR (visitor, model, model->with_state)
		visitor->state(visitor->context, row, &next);
	row->state = next;
}

/* First drops the ends that no call spanned, so that only messages in flight take memory. */
HOT void add_message_end(struct model_row *row, uint64_t now, struct call_message end)
{
	while (call_messages_before(&row->messages, row->call.is_open ? row->call.entered : now))
		call_messages_pop(&row->messages);
	call_messages_push(&row->messages, end);
}

static void take_message(struct model *model, const struct trace_record *record)
{
	FOR_EACH_VISITOR (visitor, model, model->with_message)
		visitor->message(visitor->context, record);
	const struct trace_message *message = record->message;
	uint32_t sender = record->row, receiver = message->receiver;
	if (!model->with_call_message || model->trace->rows[sender].device || model->trace->rows[receiver].device)
		return;
	/* One call may end and the next begin at the time of the send. The call that begins is the sender. */
	uint64_t sent = record->time + (message->physical_send > record->time), bytes = (uint64_t)MAX(message->size, 0);
	if (record_filter_keeps(model->trace->filter, RECORD_EVENT, sender))
		add_message_end(&model->rows[sender], record->time,
		                (struct call_message){sent, message->physical_send, message->logical_receive, bytes, 0,
		                                      receiver, true});
	if (record_filter_keeps(model->trace->filter, RECORD_EVENT, receiver))
		add_message_end(&model->rows[receiver], record->time,
		                (struct call_message){message->physical_receive, message->physical_receive,
		                                      record->time, 0, bytes, sender, false});
}

void model_replay(void *context, const struct trace_record *records, size_t count)
{
	struct model *model = context;
	if (model->held_entry.kind && count)
		take_held_entry(model, records);

	for (const struct trace_record *record = records, *end = records + count; record < end; record++) {
		struct model_row *row = &model->rows[record->row];
		row->seen_until = record->time + 1;
		row->cpu = record->cpu;
		if (record->kind == RECORD_EVENT) {
			const struct type_route *route = find_route(model, row, record->type);
			if (!route->changes_row)
				FOR_EACH_VISITOR (visitor, model, route->as_events)
					visitor->event(visitor->context, row, record);
			else if (G_UNLIKELY(record + 1 == end) && route->line_type && record->value)
				model->held_entry = *record;
			else
				take_event(model, row, route, record, record + 1);
		} else if (record->kind == RECORD_MESSAGE) {
			take_message(model, record);
		} else if (record->end > record->time) {
			take_state(model, row, record);
		}
	}
}

void model_finish(struct model *model)
{
	if (model->held_entry.kind)
		take_held_entry(model, NULL);
	FOR_EACH_VISITOR (visitor, model, (1U << model->visitor_count) - 1)
		if (visitor->finish)
			visitor->finish(visitor->context);
}
