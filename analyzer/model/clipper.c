#include "analyzer/model/clipper.h"

#include <string.h>

#include "analyzer/model/state_track.h"
#include "events/types.h"

/* What a row holds beyond MAX_HELD is not stated again, and a type that lies deeper than MAX_SEARCH is not found. */
enum { MAX_HELD = 1 << 18, MAX_SEARCH = 4096, BUFFER_LENGTH = 1024 };

struct held {
	uint32_t type;
	int64_t value;
};

struct clipped_row {
	struct held *held; /* the events in force, oldest first */
	size_t count, capacity;
	struct state_track track;
	uint32_t cpu;
	bool restated;
};

struct clipper {
	const struct trace *trace;
	struct time_window span;
	record_visitor *visit;
	void *context;
	struct clipped_row *rows;
	bool started; /* every row has been stated again */
	size_t buffered;
	struct trace_record buffer[BUFFER_LENGTH];
};

struct clipper *clipper_new(const struct trace *trace, record_visitor *visit, void *context)
{
	struct clipper *clipper = g_new(struct clipper, 1);
	*clipper = (struct clipper){.trace = trace,
	                            .span = trace_span(trace),
	                            .visit = visit,
	                            .context = context,
	                            .rows = g_new0(struct clipped_row, trace->row_count)};
	clipper->started = !clipper->span.from;
	return clipper;
}

static void flush(struct clipper *clipper)
{
	clipper->visit(clipper->context, clipper->buffer, clipper->buffered);
	clipper->buffered = 0;
}

static struct trace_record *emit(struct clipper *clipper, const struct trace_record *record)
{
	if (clipper->buffered == BUFFER_LENGTH)
		flush(clipper);
	clipper->buffer[clipper->buffered] = *record;
	return &clipper->buffer[clipper->buffered++];
}

static void emit_event(struct clipper *clipper, uint32_t row, uint64_t time, uint32_t type, int64_t value)
{
	emit(clipper, &(struct trace_record){.kind = RECORD_EVENT,
	                                     .row = row,
	                                     .cpu = clipper->rows[row].cpu,
	                                     .time = time,
	                                     .type = type,
	                                     .value = value});
}

/* An amount for the time before it. */
static bool is_reading(uint32_t type)
{
	return (type >= 42000000 && type < 50000000) || type_role(type) == ROLE_STATISTIC;
}

/* Says something of its instant only: a sample, a caller, a size, a count. */
static bool is_momentary(uint32_t type)
{
	uint32_t millions = type / 1000000;
	return is_reading(type) || millions == 30 || millions == 32 ||
	       (millions == 50 && !type_is_mpi_call(type) && type != TYPE_MPI_COMMUNICATOR) || millions == 70 ||
	       millions == 80 || type == TYPE_THROTTLED_FUNCTION || type == TYPE_UNTRACED_CALLS ||
	       type_role(type) == ROLE_BYTES;
}

static bool must_balance(uint32_t type)
{
	return type_is_mpi_call(type) || type_nests(type);
}

static struct held *find_held(const struct clipped_row *row, uint32_t type)
{
	for (size_t i = row->count; i > 0 && row->count - i < MAX_SEARCH; i--)
		if (row->held[i - 1].type == type ||
		    (type_is_mpi_call(type) && type_is_mpi_call(row->held[i - 1].type)))
			return &row->held[i - 1];
	return NULL;
}

/* Updates what the row holds. Returns the type that the event ends, or 0. */
static uint32_t hold(struct clipped_row *row, const struct trace_record *event)
{
	if (is_momentary(event->type) || (event->type == TYPE_MPI_COMMUNICATOR &&
	                                  (!row->count || !type_is_mpi_call(row->held[row->count - 1].type))))
		return 0;
	if (type_is_mpi_call(event->type) && row->count && row->held[row->count - 1].type == TYPE_MPI_COMMUNICATOR)
		row->count--; /* it lasts as long as its collective */
	struct held *earlier = event->value && type_nests(event->type) ? NULL : find_held(row, event->type);
	uint32_t ended = earlier ? earlier->type : 0;
	if (earlier && earlier != &row->held[--row->count])
		memmove(earlier, earlier + 1, (size_t)(&row->held[row->count] - earlier) * sizeof *earlier);

	if (event->value && row->count < MAX_HELD) {
		if (row->count == row->capacity)
			row->held = g_renew(struct held, row->held, row->capacity = 2 * row->capacity + 8);
		row->held[row->count++] = (struct held){event->type, event->value};
	}
	return ended;
}

static void restate_events(struct clipper *clipper, uint32_t index)
{
	struct clipped_row *row = &clipper->rows[index];
	for (size_t i = 0; !row->restated && i < row->count; i++)
		emit_event(clipper, index, clipper->span.from, row->held[i].type, row->held[i].value);
	row->restated = true;
}

static void start(struct clipper *clipper)
{
	for (uint32_t i = 0; i < clipper->trace->row_count; i++) {
		const struct clipped_row *row = &clipper->rows[i];
		if (MIN(row->track.end, clipper->span.to) > clipper->span.from)
			emit(clipper, &(struct trace_record){.kind = RECORD_STATE,
			                                     .row = i,
			                                     .cpu = row->cpu,
			                                     .time = clipper->span.from,
			                                     .end = MIN(row->track.end, clipper->span.to),
			                                     .state = row->track.state});
		restate_events(clipper, i);
	}
	clipper->started = true;
}

/* At the window's first instant, what only ends the time before it is left out. */
static bool is_before(const struct clipper *clipper, const struct trace_record *record)
{
	if (record->time != clipper->span.from)
		return record->time < clipper->span.from;
	if (clipper->started || record->kind != RECORD_EVENT)
		return !clipper->started && record->kind == RECORD_STATE;
	const struct clipped_row *row = &clipper->rows[record->row];
	return is_reading(record->type) || (!record->value && !row->restated && find_held(row, record->type));
}

/* At its last instant, so is what only begins the time after it. */
static bool is_after(const struct clipper *clipper, const struct trace_record *record)
{
	if (record->time != clipper->span.to || clipper->span.to == clipper->trace->duration)
		return record->time > clipper->span.to;
	return record->kind != RECORD_EVENT ||
	       (!is_reading(record->type) && (record->value || !find_held(&clipper->rows[record->row], record->type)));
}

static void pass_event(struct clipper *clipper, const struct trace_record *event)
{
	if (!clipper->started)
		restate_events(clipper, event->row);
	uint32_t ended = hold(&clipper->rows[event->row], event);

	/* A damaged trace may have lost an entry, or an MPI call's exit. */
	if (event->value && type_is_mpi_call(ended))
		emit_event(clipper, event->row, event->time, ended, 0);
	if (event->value || ended || !must_balance(event->type))
		emit(clipper, event);
}

void clipper_add(void *context, const struct trace_record *records, size_t count)
{
	struct clipper *clipper = context;
	for (const struct trace_record *record = records; record < records + count; record++) {
		struct clipped_row *row = &clipper->rows[record->row];
		if (!clipper->started && record->time > clipper->span.from)
			start(clipper);
		if (is_after(clipper, record))
			continue;

		row->cpu = record->cpu;
		if (is_before(clipper, record)) {
			if (record->kind == RECORD_EVENT)
				hold(row, record);
			else if (record->kind == RECORD_STATE && record->end > record->time)
				state_track_begin(&row->track, record);
		} else if (record->kind == RECORD_EVENT) {
			pass_event(clipper, record);
		} else if (record->kind == RECORD_MESSAGE) {
			emit(clipper, record);
		} else if (record->time < clipper->span.to) {
			emit(clipper, record)->end = MIN(record->end, clipper->span.to);
		}
	}
	flush(clipper);
}

void clipper_finish(struct clipper *clipper)
{
	if (!clipper->started)
		start(clipper);
	for (uint32_t i = 0; i < clipper->trace->row_count; i++) {
		struct clipped_row *row = &clipper->rows[i];
		while (row->count--) {
			uint32_t type = row->held[row->count].type;
			const char *zero = labels_value(clipper->trace->labels, type, 0);
			if (must_balance(type) || type == TYPE_APPLICATION ||
			    (zero && (g_str_has_prefix(zero, "End") || g_str_has_prefix(zero, "Outside"))))
				emit_event(clipper, i, clipper->span.to, type, 0);
		}
		g_free(row->held);
	}
	flush(clipper);
	g_free(clipper->rows);
	g_free(clipper);
}
