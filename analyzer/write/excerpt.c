#include "analyzer/write/excerpt.h"

#include <string.h>

#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"
#include "analyzer/read/lines.h"
#include "analyzer/write/output.h"
#include "base/map.h"
#include "base/text.h"
#include "base/units.h"
#include "paraver-writer/prv/syntax.h"
#include "tools-common/both.h"

enum { BUFFER_SIZE = 1 << 18, MAX_EVENTS_ON_LINE = 1024, MAX_TYPES = 1 << 16 };

/* A task's new numbers, from 1; zeros if it is left out. */
struct task_numbers {
	uint32_t application, task;
};

struct excerpt_writer {
	const struct trace *trace;
	const struct excerpt *excerpt;
	struct time_window span;
	struct task_numbers *places;
	FILE *file;
	struct trace_record last; /* an event whose line is still open, if `events` is not 0 */
	unsigned events;
	struct map types; /* the event types that were written */
	char *next, buffer[BUFFER_SIZE];
};

char *excerpt_path(const struct trace *trace, const char *given, const char *suffix)
{
	if (given && !g_str_has_suffix(given, ".prv") && !g_str_has_suffix(given, ".prv.gz"))
		tool_exit(EXIT_USAGE, "-o '%s' must end in .prv or .prv.gz, or Paraver will not open it.", given);
	g_autofree char *ending = g_strconcat(suffix, g_str_has_suffix(trace->path, ".gz") ? ".prv.gz" : ".prv", NULL);
	return given ? g_strdup(given) : trace_sibling(trace->path, ending);
}

static struct task_numbers *place_tasks(const struct trace *trace, const bool *kept)
{
	struct task_numbers *places = g_new0(struct task_numbers, trace->task_count), last = {0};
	for (uint32_t task = 0, application = 0; task < trace->task_count; task++) {
		if (kept && !kept[task])
			continue;
		if (application != trace->tasks[task].application)
			last = (struct task_numbers){last.application + 1, 0};
		application = trace->tasks[task].application;
		last.task++;
		places[task] = last;
	}
	return places;
}

static struct task_numbers find_place(const struct excerpt_writer *writer, const char *application_text,
                                      const char *task_text)
{
	guint64 application = g_ascii_strtoull(application_text, NULL, 10) - 1,
		task = g_ascii_strtoull(task_text, NULL, 10) - 1;
	if (application >= writer->trace->application_count || task >= writer->trace->applications[application].tasks)
		return (struct task_numbers){0};
	return writer->places[writer->trace->applications[application].first_task + task];
}

/* A communicator's line with the tasks' new numbers; NULL if all its members, or one of its leaders, are left out. */
static char *renumber_communicator(const struct excerpt_writer *writer, const char *line)
{
	g_auto(GStrv) fields = g_strsplit(line, ":", 0);
	guint count = g_strv_length(fields), members = 0, application = 0;
	if (line[0] == 'i' && count == 7) {
		struct task_numbers first = find_place(writer, fields[1], fields[4]),
				    second = find_place(writer, fields[1], fields[6]);
		return first.task && second.task ? g_strdup_printf("i:%u:%s:%s:%u:%s:%u", first.application, fields[2],
		                                                   fields[3], first.task, fields[5], second.task)
		                                 : NULL;
	}
	g_autoptr(GString) tasks = g_string_new(NULL);
	for (guint i = 4; line[0] == 'c' && i < count; i++) {
		struct task_numbers place = find_place(writer, fields[1], fields[i]);
		if (place.task) {
			g_string_append_printf(tasks, ":%u", place.task);
			application = place.application;
			members++;
		}
	}
	return members ? g_strdup_printf("c:%u:%s:%u%s", application, fields[2], members, tasks->str) : NULL;
}

static void write_header(const struct excerpt_writer *writer, size_t communicators)
{
	const struct trace *trace = writer->trace;
	g_autofree struct prv_task *tasks = g_new(struct prv_task, trace->task_count);
	struct prv_header header = {
		trace->date,  writer->span.to - writer->span.from, trace->node_cpus, tasks, trace->node_count, 0,
		communicators};
	for (uint32_t i = 0; i < trace->task_count; i++)
		if (writer->places[i].task)
			tasks[header.task_count++] = (struct prv_task){writer->places[i].application,
			                                               trace->tasks[i].rows, trace->tasks[i].node};
	struct bytes text = {0};
	prv_print_header(&trace_allocator, &text, &header);
	fputs(text.items, writer->file);
	g_free(text.items);
}

static void write_note(FILE *file, const char *start, const char *text)
{
	fprintf(file, PARAVER_NOTE "%s", start);
	text_write_plain(file, text);
	fputc('\n', file);
}

static void write_preamble(const struct excerpt_writer *writer)
{
	const struct trace *trace = writer->trace;
	g_autoptr(GPtrArray) communicators = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < trace->communicators->len; i++) {
		const char *line = trace->communicators->pdata[i];
		char *kept = writer->excerpt->tasks ? renumber_communicator(writer, line) : g_strdup(line);
		if (kept)
			g_ptr_array_add(communicators, kept);
	}

	write_header(writer, communicators->len);
	for (guint i = 0; i < communicators->len; i++)
		fprintf(writer->file, "%s\n", (const char *)communicators->pdata[i]);
	for (guint i = 0; i < trace->notes->len; i++)
		write_note(writer->file, "", trace->notes->pdata[i]);
	write_note(writer->file, TRACE_EXCERPT_NOTE, writer->excerpt->note);
	for (guint i = 0; i < trace->damage->len; i++)
		write_note(writer->file, "the original trace was damaged. ", trace->damage->pdata[i]);
}

static inline uint64_t new_time(const struct excerpt_writer *writer, uint64_t time)
{
	return CLAMP(time, writer->span.from, writer->span.to) - writer->span.from;
}

static inline struct prv_object new_object(const struct excerpt_writer *writer, uint32_t cpu, uint32_t index)
{
	const struct trace_row *row = &writer->trace->rows[index];
	return (struct prv_object){cpu, writer->places[row->task].application, writer->places[row->task].task,
	                           row->thread + 1};
}

static void flush(struct excerpt_writer *writer)
{
	fwrite(writer->buffer, 1, (size_t)(writer->next - writer->buffer), writer->file);
	writer->next = writer->buffer;
}

static void write_record(struct excerpt_writer *writer, const struct trace_record *record)
{
	bool continues =
		writer->events && writer->events < MAX_EVENTS_ON_LINE && record_continues_line(record, &writer->last);
	char *text = writer->next;
	if (!continues) {
		if (writer->events)
			*text++ = '\n';
		writer->events = 0;
		text = prv_put_start(text, record->kind, new_object(writer, record->cpu, record->row),
		                     new_time(writer, record->time));
	}

	if (record->kind == RECORD_EVENT) {
		text = prv_put_event(text, record->type, record->value);
		map_get(&writer->types, record->type, 0);
		writer->last = *record;
		writer->events++;
	} else if (record->kind == RECORD_STATE) {
		text = prv_put_state(text, new_time(writer, record->end), record->state);
		*text++ = '\n';
	} else {
		const struct trace_message *message = record->message;
		text = prv_put_message(
			text,
			&(struct prv_message){new_time(writer, message->physical_send),
		                              new_time(writer, message->logical_receive),
		                              new_time(writer, message->physical_receive), message->size, message->tag,
		                              new_object(writer, message->receiver_cpu, message->receiver)});
		*text++ = '\n';
	}
	writer->next = text;
	if (text > writer->buffer + BUFFER_SIZE - PRV_RECORD_ROOM)
		flush(writer);
}

static bool is_kept(const struct excerpt_writer *writer, const struct trace_record *record)
{
	const struct trace_row *rows = writer->trace->rows;
	if (record->kind == RECORD_MESSAGE && (record->message->physical_receive > writer->span.to ||
	                                       !writer->places[rows[record->message->receiver].task].task))
		return false;
	return writer->places[rows[record->row].task].task &&
	       (record->kind != RECORD_STATE || record->end > record->time) &&
	       (!writer->excerpt->keeps || writer->excerpt->keeps(writer->excerpt->context, record));
}

static void write_records(void *writer, const struct trace_record *records, size_t count)
{
	for (const struct trace_record *record = records; record < records + count; record++)
		if (is_kept(writer, record))
			write_record(writer, record);
}

/* False if the reading must be repeated. */
static bool write_prv(struct trace *trace, struct excerpt_writer *writer, FILE *file)
{
	writer->file = file;
	writer->span = trace_span(trace);
	writer->events = 0;
	writer->next = writer->buffer;
	write_preamble(writer);
	bool read = pass_read(trace, write_records, writer);
	flush(writer);
	fputs(writer->events ? "\n" : "", file);
	return read;
}

/* Copies the .pcf line by line, which mends line ends that Paraver cannot read. Then labels the types that lack one. */
static void write_pcf(const struct excerpt_writer *writer, FILE *file)
{
	g_auto(Lines) lines = lines_open(writer->trace->path, ".pcf");
	for (const char *line; (line = lines_next(&lines));)
		fprintf(file, "%s\n", line);
	MAP_EACH (const struct map_key, key, &writer->types) {
		uint32_t type = (uint32_t)key->major;
		if (!labels_type(writer->trace->labels, type))
			fprintf(file, PCF_TYPE_HEADING "0    %u    %s\n", type,
			        type_row(type)->label ? type_row(type)->label : "Unlabelled type");
	}
}

struct excerpt_files {
	struct trace *trace;
	struct excerpt_writer *writer;
	char **inputs;
	struct output_file prv, pcf, row;
};

/* The threads keep their names, which show the tasks' old numbers. */
static void *write_row(void *files)
{
	const struct excerpt_writer *writer = ((struct excerpt_files *)files)->writer;
	FILE *file = ((struct excerpt_files *)files)->row.file;
	const struct trace *trace = writer->trace;
	g_auto(Lines) lines = lines_open(trace->path, ".row");
	bool copying = false;
	for (const char *line; (line = lines_next(&lines));) {
		if (g_str_has_prefix(line, "LEVEL "))
			copying = !g_str_has_prefix(line, "LEVEL THREAD ") &&
			          !(writer->excerpt->tasks &&
			            (g_str_has_prefix(line, "LEVEL TASK ") || g_str_has_prefix(line, "LEVEL APPL ")));
		if (copying)
			fprintf(file, "%s\n", line);
	}

	uint32_t count = 0;
	for (uint32_t i = 0; i < trace->row_count; i++)
		count += writer->places[trace->rows[i].task].task != 0;
	fprintf(file, ROW_LEVEL_LINE("THREAD"), count);
	for (uint32_t i = 0; i < trace->row_count; i++)
		if (writer->places[trace->rows[i].task].task && fputs_unlocked(trace->rows[i].name, file) >= 0)
			fputc_unlocked('\n', file);
	return NULL;
}

static void *write_prv_and_pcf(void *context)
{
	struct excerpt_files *files = context;
	while (!write_prv(files->trace, files->writer, files->prv.file)) {
		output_discard(&files->prv);
		files->prv = output_open(files->writer->excerpt->path, files->inputs);
	}
	write_pcf(files->writer, files->pcf.file);
	return NULL;
}

int excerpt_write(struct trace *trace, const struct excerpt *excerpt)
{
	char *inputs[] = {trace->path, NULL};
	g_autofree char *pcf_path = trace_sibling(excerpt->path, ".pcf"),
			*row_path = trace_sibling(excerpt->path, ".row");
	g_autofree struct task_numbers *places = place_tasks(trace, excerpt->tasks);
	struct excerpt_writer *writer =
		&(struct excerpt_writer){trace, excerpt, .places = places, .types = MAP_OF(struct map_key, MAX_TYPES)};

	struct excerpt_files files = {trace, writer, inputs, .prv = output_open(excerpt->path, inputs)};
	files.pcf = output_open(pcf_path, inputs);
	files.row = output_open(row_path, inputs);
	run_both(write_prv_and_pcf, write_row, &files);
	output_close(&files.prv);
	output_close(&files.pcf);
	output_close(&files.row);
	map_clear(&writer->types);
	tool_say("wrote %s (%s), with its .pcf and .row.", excerpt->path,
	         units_time(writer->span.to - writer->span.from).text);
	return trace_status(trace);
}
