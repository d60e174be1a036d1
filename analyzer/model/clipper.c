#include "analyzer/model/clipper.h"

#include "analyzer/model/index/index.h"
#include "analyzer/read/labels.h"

enum { BUFFER_LENGTH = 1024 };

struct clipper {
	struct model *model; /* has a frame for every value that holds */
	struct time_window span;
	record_visitor *visit;
	void *context;
	bool *is_reopened; /* for each row: its frames have been entered again at the window's start */
	bool has_started;  /* every row is reopened */
	size_t buffered;
	struct trace_record buffer[BUFFER_LENGTH];
};

static bool is_amount(uint32_t type)
{
	return type_traits(type).nesting == NESTING_AMOUNT;
}

static bool must_balance(uint32_t type)
{
	return type_is_mpi_call(type) || type_nests(type);
}

struct clipper *clipper_new(const struct trace *trace, record_visitor *visit, void *context)
{
	struct clipper *clipper = g_new(struct clipper, 1);
	*clipper = (struct clipper){model_new(trace), trace_span(trace), visit, context,
	                            .has_started = !trace_span(trace).from};
	clipper->is_reopened = model_alloc(clipper->model, trace->row_count * sizeof *clipper->is_reopened);
	model_add_visitor(clipper->model, (struct model_visitor){.interest = checkpoint_interest});
	return clipper;
}

size_t clipper_skip_ahead(struct clipper *clipper, const struct trace_index *index)
{
	return index_restore(index, index_before(index, clipper->span.from), clipper->model, index->trace->filter.rows);
}

static void flush(struct clipper *clipper)
{
	clipper->visit(clipper->context, clipper->buffer, clipper->buffered);
	clipper->buffered = 0;
}

static inline struct trace_record *next_record(struct clipper *clipper)
{
	if (clipper->buffered == BUFFER_LENGTH)
		flush(clipper);
	return &clipper->buffer[clipper->buffered++];
}

static struct trace_record *emit(struct clipper *clipper, const struct trace_record *record)
{
	return memcpy(next_record(clipper), record, sizeof *record);
}

static inline void emit_event(struct clipper *clipper, uint32_t row, uint64_t time, uint32_t type, int64_t value)
{
	uint32_t cpu = clipper->model->rows[row].cpu;
	*next_record(clipper) = (struct trace_record){time, .value = value, row, .type = type, cpu, RECORD_EVENT};
}

static void reopen_frames(struct clipper *clipper, uint32_t index)
{
	const struct model_row *row = &clipper->model->rows[index];
	for (size_t i = 0; !clipper->is_reopened[index] && i < row->frames.open.count; i++) {
		const struct model_frame *frame = &row->frames.open.items[i];
		emit_event(clipper, index, clipper->span.from, frame->type, frame->value);
		if (type_is_mpi_call(frame->type) && row->call.communicator)
			emit_event(clipper, index, clipper->span.from, TYPE_MPI_COMMUNICATOR, row->call.communicator);
	}
	clipper->is_reopened[index] = true;
}

static void start(struct clipper *clipper)
{
	for (uint32_t i = 0; i < clipper->model->trace->row_count; i++) {
		const struct model_row *row = &clipper->model->rows[i];
		uint64_t from = clipper->span.from, end = MIN(row->state.end, clipper->span.to);
		uint32_t state = row->state.state, cpu = row->cpu;
		if (end > from)
			*next_record(clipper) =
				(struct trace_record){from, .end = end, i, .state = state, cpu, RECORD_STATE};
		reopen_frames(clipper, i);
	}
	clipper->has_started = true;
}

static bool is_matched_exit(const struct clipper *clipper, const struct trace_record *event)
{
	const struct model_row *row = &clipper->model->rows[event->row];
	return !event->value &&
	       (type_is_mpi_call(event->type) ? row->call.is_open : !!frames_find(&row->frames, event->type));
}

/* At the window's first instant, a record that only ends the time before it counts as before the window. */
static bool is_before(const struct clipper *clipper, const struct trace_record *record)
{
	if (record->time != clipper->span.from)
		return record->time < clipper->span.from;
	if (clipper->has_started || record->kind != RECORD_EVENT)
		return !clipper->has_started && record->kind == RECORD_STATE;
	return is_amount(record->type) || (!clipper->is_reopened[record->row] && is_matched_exit(clipper, record));
}

/* At the window's last instant, a record that only begins the time after it counts as after the window. */
static bool is_after(const struct clipper *clipper, const struct trace_record *record)
{
	if (record->time != clipper->span.to || clipper->span.to == clipper->model->trace->duration)
		return record->time > clipper->span.to;
	return record->kind != RECORD_EVENT || (!is_amount(record->type) && !is_matched_exit(clipper, record));
}

/* A damaged trace may have lost an entry, whose exit is then dropped, or an MPI call's exit, which is then added. */
static void pass_event(struct clipper *clipper, const struct trace_record *event)
{
	struct model_row *row = &clipper->model->rows[event->row];
	if (!clipper->has_started)
		reopen_frames(clipper, event->row);
	if (event->value && row->call.is_open && type_is_mpi_call(event->type))
		emit_event(clipper, event->row, event->time, row->call.type, 0);
	if (model_take_event(clipper->model, row, event) || !must_balance(event->type))
		emit(clipper, event);
}

void clipper_add(void *context, const struct trace_record *records, size_t count)
{
	struct clipper *clipper = context;
	const struct trace_record *record = records, *end = records + count;
	while (!clipper->has_started && record < end && record->time < clipper->span.from)
		record++;
	model_replay(clipper->model, records, (size_t)(record - records));

	for (; record < end; record++) {
		bool is_inside = record->time > clipper->span.from && record->time < clipper->span.to;
		if (!clipper->has_started && record->time > clipper->span.from)
			start(clipper);
		if (!is_inside && is_after(clipper, record))
			continue;

		clipper->model->rows[record->row].cpu = record->cpu;
		if (!is_inside && is_before(clipper, record))
			model_replay(clipper->model, record, 1);
		else if (record->kind == RECORD_EVENT)
			pass_event(clipper, record);
		else if (record->kind == RECORD_MESSAGE)
			emit(clipper, record);
		else if (record->time < clipper->span.to)
			emit(clipper, record)->end = MIN(record->end, clipper->span.to);
	}
	flush(clipper);
}

/* Whether a 0 of the type ends something, rather than being a value like any other. */
static bool has_exits(const struct trace *trace, uint32_t type)
{
	if (must_balance(type) || type == TYPE_APPLICATION)
		return true;
	const char *zero = labels_value(trace->labels, type, 0);
	return zero && (g_str_has_prefix(zero, "End") || g_str_has_prefix(zero, "Outside"));
}

void clipper_finish(struct clipper *clipper)
{
	const struct trace *trace = clipper->model->trace;
	if (!clipper->has_started)
		start(clipper);
	for (uint32_t row = 0; row < trace->row_count; row++) {
		const struct frame_stack *frames = &clipper->model->rows[row].frames;
		for (size_t depth = frames->open.count; depth--;)
			if (has_exits(trace, frames->open.items[depth].type))
				emit_event(clipper, row, clipper->span.to, frames->open.items[depth].type, 0);
	}
	flush(clipper);
	clipper_free(clipper);
}

void clipper_free(struct clipper *clipper)
{
	model_free(clipper->model);
	g_free(clipper);
}
