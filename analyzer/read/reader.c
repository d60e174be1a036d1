/* A record is late if it is earlier than one before it in the file. The first reading only collects the late records.
 * Further readings skip them in the file, and hand them over where they belong. */
#include "analyzer/read/reader.h"

#include <inttypes.h>

#include "analyzer/read/parser.h"
#include "base/units.h"

/* A late record's item in the sorter starts with the time and a serial number. A message takes a second item. */
enum { KEY_WORDS = 2 };
G_STATIC_ASSERT(sizeof(struct trace_message) <= (SORTER_WORDS - KEY_WORDS) * sizeof(uint64_t));

struct trace_reader {
	struct trace *trace;
	record_visitor *visit;
	void *context;
	struct reading_marks *marks;
	struct sorter *late;
	const struct record_filter *filter; /* NULL if the parser has applied it, or if it keeps all */
	bool collects;                      /* the late records that are not earlier than `start` */
	uint64_t until;                     /* if not 0, the reading may end once it has reached this time */
	uint64_t start, latest, latest_before_block, reach;
	int64_t open_applications;
	uint32_t working_rows;
	struct {
		uint64_t count, first_line;
	} faults[FAULT_COUNT];
};

static void give_up(G_GNUC_UNUSED const struct sorter_host *host, G_GNUC_UNUSED const char *action, int error)
{
	tool_exit(EXIT_FAILURE,
	          "the trace is out of time order, and sorting it in %s failed: %s. Set TMPDIR to a folder with more "
	          "room.",
	          g_get_tmp_dir(), g_strerror(error));
}

static void put(struct sorter *sorter, uint64_t time, const void *data, size_t size)
{
	struct sorter_item item = {{time, sorter_size(sorter)}};
	memcpy(item.words + KEY_WORDS, data, size);
	*sorter_add(sorter) = item;
}

static void take(struct sorter *sorter, void *data, size_t size)
{
	const struct sorter_item *item = sorter_peek(sorter);
	g_assert(item);
	memcpy(data, item->words + KEY_WORDS, size);
	sorter_pop(sorter);
}

static void open_sorter(struct sorter *late)
{
	static const char *folders[2];
	static const struct sorter_host host = {NULL, folders, give_up};
	if (g_once_init_enter(&folders[0]))
		g_once_init_leave(&folders[0], g_get_tmp_dir());
	sorter_open(late, &host);
}

static void keep_late_record(struct sorter *late, const struct trace_record *record)
{
	if (!late->host)
		open_sorter(late);
	put(late, record->time, record, sizeof *record);
	if (record->kind == RECORD_MESSAGE)
		put(late, record->time, record->message, sizeof *record->message);
}

/* Takes the faults and the late records out of the block. Returns the earliest late time, or UINT64_MAX. */
static uint64_t remove_irregular(struct trace_reader *reader, struct record_block *block)
{
	size_t kept = 0;
	uint64_t earliest_late = UINT64_MAX;
	for (const struct trace_record *record = block->records; record < block->records + block->count; record++) {
		if (record->kind == RECORD_FAULT) {
			if (!reader->faults[record->fault].count++)
				reader->faults[record->fault].first_line = block->first_line + record->line;
		} else if (record->time >= reader->latest) {
			reader->latest = record->time;
			block->records[kept++] = *record;
		} else if (record->kind == RECORD_MESSAGE && reader->trace->messages_in_any_order) {
			block->records[kept++] = *record;
		} else {
			earliest_late = MIN(earliest_late, record->time);
			if (reader->collects && record->time >= reader->start)
				keep_late_record(reader->late, record);
		}
	}
	block->count = kept;
	return earliest_late;
}

static void hand_over(const struct trace_reader *reader, const struct trace_record *records, size_t count)
{
	const struct trace_record *first = records, *end = records + count;
	for (const struct trace_record *record = records; reader->filter && record < end; record++) {
		if (record_filter_keeps(*reader->filter, record->kind, record->row))
			continue;
		if (record > first)
			reader->visit(reader->context, first, (size_t)(record - first));
		first = record + 1;
	}
	reader->visit(reader->context, first, (size_t)(end - first));
}

/* Moves the part's filter to the reader if it must. Whether a record is late depends on all before it, so the parser
 * can skip lines only where none is. */
static void place_filter(struct trace_reader *reader, struct file_part *part, bool is_in_order)
{
	if (!is_in_order && !record_filter_keeps_all(*part->filter))
		reader->filter = g_steal_pointer(&part->filter);
}

static void visit_with_late_records(struct trace_reader *reader, const struct trace_record *records, size_t count)
{
	struct sorter *late = reader->late;
	size_t done = 0;
	for (size_t i = 0; i < count && sorter_peek(late); i++) {
		for (; sorter_peek(late) && sorter_peek(late)->words[0] < records[i].time; done = i) {
			struct trace_record record;
			struct trace_message message;
			take(late, &record, sizeof record);
			if (record.kind == RECORD_MESSAGE) {
				take(late, &message, sizeof message);
				record.message = &message;
			}
			hand_over(reader, records + done, i - done);
			hand_over(reader, &record, 1);
		}
	}
	hand_over(reader, records + done, count - done);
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

static bool take_block(void *context, struct record_block *block)
{
	struct trace_reader *reader = context;
	const struct trace *trace = reader->trace;
	if (!block->count || (trace->last_line && block->first_line > trace->last_line))
		return true;

	if (!trace->was_read && reader->working_rows < trace->row_count)
		classify_rows(reader, block);
	reader->latest_before_block = reader->latest;
	reader->reach = MAX(reader->reach, block->reach);
	reader->open_applications += block->applications;
	uint64_t earliest_late = UINT64_MAX;
	if (block->regular && block->records[0].time >= reader->latest)
		reader->latest = block->records[block->count - 1].time;
	else
		earliest_late = remove_irregular(reader, block);

	/* A first reading that will be repeated hands over no more. */
	if (!reader->visit || (!trace->was_read && (reader->late->host || reader->reach > trace->duration)))
		return true;
	if (reader->marks)
		reader->marks->mark(reader->context, block, reader->latest_before_block, earliest_late);
	visit_with_late_records(reader, block->records, block->count);
	return !reader->until || reader->latest < reader->until;
}

void reader_report_damage(struct trace *trace, uint64_t line, const char *format, ...)
{
	va_list values;
	va_start(values, format);
	g_autofree char *what = g_strdup_vprintf(format, values);
	va_end(values);
	g_ptr_array_add(trace->damage, g_strdup_printf("At line %" PRIu64 ", %s", line, what));
	if (!trace->is_twin)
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
			reader_report_damage(trace, reader->faults[fault].first_line,
			                     "%s; %" PRIu64 " such left out, the rest was used.",
			                     parser_describe_fault(fault), reader->faults[fault].count);

	uint64_t declared = trace->duration;
	bool truncated = reader_is_truncated(trace, end, reader->reach, reader->open_applications);
	trace->was_read = true;
	trace->duration = MAX(declared, reader->reach);
	if (truncated) {
		/* A line without its newline may have lost digits. Such a line is a block of its own. */
		trace->last_line = end->lines - end->unterminated;
		trace->duration = end->unterminated ? reader->latest_before_block : reader->latest;
		reader_report_damage(trace, trace->last_line + 1, "%s; only the first %s of %s were analysed.",
		                     end->error ? end->error : "the file is truncated",
		                     units_time(trace->duration).text, units_time(declared).text);
	}
	return !trace->damage->len && !trace->late_records.host && trace->duration == declared;
}

void reader_check_window(const struct trace *trace)
{
	if (trace->window.from && trace->window.from >= trace->duration)
		tool_exit(EXIT_USAGE, "--from %s is not within %s, which ends at %s.",
		          units_time(trace->window.from).text, trace->path, units_time(trace->duration).text);
}

static void collect_late_records(struct trace *trace, struct file_part part, uint64_t latest, struct sorter *late)
{
	struct trace_reader reader = {trace, .late = late, .collects = true, .start = latest, .latest = latest};
	block_reader_read(trace, part, take_block, &reader);
}

bool reader_read_marked(struct trace *trace, record_visitor *visit, void *context, struct reading_marks *marks)
{
	struct trace_reader reader = {trace, visit, context, marks, &trace->late_records, .collects = !trace->was_read};
	if (trace->lacks_late_records)
		collect_late_records(trace, WHOLE_FILE, 0, reader.late);
	trace->lacks_late_records = false;
	if (reader.late->host)
		sorter_rewind(reader.late);
	struct file_part part = {.end = UINT64_MAX, .place_spacing = marks ? marks->spacing : 0, &trace->filter};
	place_filter(&reader, &part, trace->was_read && !reader.late->host);
	struct file_end end = block_reader_read(trace, part, take_block, &reader);
	if (marks)
		marks->text = end.text;
	bool good = trace->was_read || end_first_reading(&reader, &end);
	reader_check_window(trace);
	return good;
}

bool reader_read(struct trace *trace, record_visitor *visit, void *context)
{
	return reader_read_marked(trace, visit, context, NULL);
}

void reader_read_part(struct trace *trace, struct file_part part, struct time_window times, uint64_t late_end,
                      record_visitor *visit, void *context)
{
	struct sorter late = {0};
	if (late_end)
		collect_late_records(trace, (struct file_part){part.start, part.dictionary, .end = late_end},
		                     times.from, &late);
	if (late.host)
		sorter_rewind(&late);
	struct trace_reader reader = {
		trace, visit, context, .late = &late, .until = MIN(times.to, TRACE_MAX_TIME) + 1, .latest = times.from};
	place_filter(&reader, &part, !late_end);
	struct file_end end = block_reader_read(trace, part, take_block, &reader);
	sorter_close(&late);
	if (end.text != part.end && reader.latest < reader.until)
		tool_exit(EXIT_FAILURE, "cannot read %s: %s.", trace->path,
		          end.error ? end.error : "it has changed meanwhile");
}
