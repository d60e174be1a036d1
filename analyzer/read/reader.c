/* A record is late if it is earlier than one before it in the file. The first reading only collects the late records.
 * Further readings skip them in the file, and hand them over where they belong. */
#include "analyzer/read/reader.h"

#include <inttypes.h>

#include "analyzer/read/parser.h"
#include "base/units.h"

struct trace_reader {
	struct trace *trace;
	record_visitor *visit;
	void *context;
	bool has_late_records;
	uint64_t latest, latest_before_block, reach;
	int64_t open_applications;
	uint32_t working_rows;
	struct {
		uint64_t count, first_line;
	} faults[FAULT_COUNT];
};

/* Takes the faults and the late records out of the block. */
static void remove_irregular(struct trace_reader *reader, struct record_block *block)
{
	size_t kept = 0;
	for (const struct trace_record *record = block->records; record < block->records + block->count; record++) {
		if (record->kind == RECORD_FAULT) {
			if (!reader->faults[record->fault].count++)
				reader->faults[record->fault].first_line = block->first_line + record->line;
		} else if (record->time >= reader->latest) {
			reader->latest = record->time;
			block->records[kept++] = *record;
		} else if (record->kind == RECORD_MESSAGE && reader->trace->messages_in_any_order) {
			block->records[kept++] = *record;
		} else if (!reader->trace->was_read) {
			reader->has_late_records = true;
			late_records_add(&reader->trace->late_records, record);
		}
	}
	block->count = kept;
}

static void visit_with_late_records(struct trace_reader *reader, const struct trace_record *records, size_t count)
{
	size_t done = 0;
	for (size_t i = 0; i < count; i++) {
		for (const struct trace_record *late;
		     (late = late_records_next_before(&reader->trace->late_records, records[i].time)); done = i) {
			reader->visit(reader->context, records + done, i - done);
			reader->visit(reader->context, late, 1);
		}
	}
	reader->visit(reader->context, records + done, count - done);
}

/* Whether a record shows that its row is no monitor. Extrae's monitor of uncore counters is a second application, which
 * is Running between its MPI_Init and its MPI_Finalize. */
static bool shows_work(const struct trace *trace, const struct trace_record *record)
{
	if (record->kind == RECORD_STATE)
		return record->state == STATE_RUNNING && trace->tasks[trace->rows[record->row].task].application == 1;
	return record->kind == RECORD_MESSAGE || type_role(record->type) == ROLE_COUNTER ||
	       role_is_region(type_role(record->type)) ||
	       (type_is_mpi_call(record->type) && record->type != TYPE_MPI_OTHER);
}

static void classify_rows(struct trace_reader *reader, const struct record_block *block)
{
	for (const struct trace_record *record = block->records; record < block->records + block->count; record++) {
		struct trace_row *row = record->kind == RECORD_FAULT ? NULL : &reader->trace->rows[record->row];
		if (!row || row->works)
			continue;
		row->reads_uncore |= record->kind == RECORD_EVENT && type_role(record->type) == ROLE_UNCORE_COUNTER;
		row->works = shows_work(reader->trace, record);
		if (row->works && ++reader->working_rows == reader->trace->row_count)
			return;
	}
}

static void take_block(void *context, struct record_block *block)
{
	struct trace_reader *reader = context;
	const struct trace *trace = reader->trace;
	if (!block->count || (trace->last_line && block->first_line > trace->last_line))
		return;

	if (!trace->was_read && reader->working_rows < trace->row_count)
		classify_rows(reader, block);
	reader->latest_before_block = reader->latest;
	reader->reach = MAX(reader->reach, block->reach);
	reader->open_applications += block->applications;
	if (block->regular && block->records[0].time >= reader->latest)
		reader->latest = block->records[block->count - 1].time;
	else
		remove_irregular(reader, block);

	if (trace->was_read)
		visit_with_late_records(reader, block->records, block->count);
	else if (!reader->has_late_records && reader->reach <= trace->duration)
		reader->visit(reader->context, block->records, block->count);
}

G_GNUC_PRINTF(3, 4) static void report_damage(struct trace *trace, uint64_t line, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *what = g_strdup_vprintf(format, values);
	va_end(values);
	g_ptr_array_add(trace->damage, g_strdup_printf("At line %" PRIu64 ", %s", line, what));
	tool_say("%s:%" PRIu64 ": %s", trace->path, line, what);
}

bool reader_is_truncated(const struct trace *trace, const struct file_end *end, uint64_t reach, int64_t applications)
{
	/* Any one of these signs also occurs in whole traces. */
	int signs = (reach < trace->duration) + end->unterminated + (applications > 0 && !trace->excerpt);
	bool no_records = !reach && trace->duration && !trace->excerpt;
	return end->error || signs >= 2 || no_records;
}

/* Corrects the trace after its first reading. False if that reading must be repeated. */
static bool end_first_reading(struct trace_reader *reader, const struct file_end *end)
{
	struct trace *trace = reader->trace;
	for (enum record_fault fault = 0; fault < FAULT_COUNT; fault++)
		if (reader->faults[fault].count)
			report_damage(trace, reader->faults[fault].first_line,
			              "%s; %" PRIu64 " such left out, the rest was used.", parser_describe_fault(fault),
			              reader->faults[fault].count);

	uint64_t declared = trace->duration;
	bool truncated = reader_is_truncated(trace, end, reader->reach, reader->open_applications);
	trace->was_read = true;
	trace->duration = MAX(declared, reader->reach);
	if (truncated) {
		/* A line without its newline may have lost digits. Such a line is a block of its own. */
		trace->last_line = end->lines - end->unterminated;
		trace->duration = end->unterminated ? reader->latest_before_block : reader->latest;
		report_damage(trace, trace->last_line + 1, "%s; only the first %s of %s were analysed.",
		              end->error ? end->error : "the file is truncated", units_time(trace->duration).text,
		              units_time(declared).text);
	}
	return !trace->damage->len && !reader->has_late_records && trace->duration == declared;
}

bool reader_read(struct trace *trace, record_visitor *visit, void *context)
{
	struct trace_reader reader = {.trace = trace, .visit = visit, .context = context};
	if (trace->was_read && trace->late_records.sorter.host)
		sorter_rewind(&trace->late_records.sorter);
	struct file_end end = block_reader_read(trace, take_block, &reader);

	bool good = trace->was_read || end_first_reading(&reader, &end);
	if (trace->window.from && trace->window.from >= trace->duration)
		tool_exit(EXIT_USAGE, "--from %s is not within %s, which ends at %s.",
		          units_time(trace->window.from).text, trace->path, units_time(trace->duration).text);
	return good;
}

static void ignore(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const struct trace_record *records,
                   G_GNUC_UNUSED size_t count)
{
}

void reader_prepare(struct trace *trace)
{
	if (!trace->was_read)
		reader_read(trace, ignore, NULL);
}

int reader_status(const struct trace *trace)
{
	return trace->damage->len ? EXIT_FAILURE : EXIT_SUCCESS;
}
