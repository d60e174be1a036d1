/* traceprv export: the Trace Event JSON that Perfetto and Chrome's tracing page open.
 * A task is a process. A thread has one track for its nested calls and one for its states. */
#include <string.h>

#include "analyzer/analyses/view.h"
#include "analyzer/commands/command.h"
#include "analyzer/read/reader.h"
#include "analyzer/write/digits.h"
#include "analyzer/write/output.h"
#include "analyzer/write/paragraph.h"
#include "base/map.h"
#include "base/text.h"
#include "events/types.h"

/* A state track's number is its thread's and this. Beyond MAX_NAMES, names are made anew each time. */
enum { STATE_TRACKS = 1000000, MAX_NAMES = 1 << 16, LONGEST_EVENT = 512 };

struct exported_name {
	struct map_key key;
	char *json;
};

struct exporter {
	const struct trace *trace;
	FILE *file;
	struct view *states, *calls;
	struct map names;
	uint64_t flows;
};

static char *make_name(const struct trace *trace, uint32_t type, int64_t value)
{
	const char *kind = type ? labels_type(trace->labels, type) : "State";
	g_autofree char *number = g_strdup_printf("%u", type), *label = view_label(trace, type, value);
	bool named_by_type = type_is_counter(type) || type == TYPE_FLUSH || type == TYPE_OMP_PARALLEL ||
	                     type == TYPE_OMP_BARRIER || type == TYPE_OMP_TASKWAIT || type == TYPE_OMP_TASKGROUP ||
	                     type == TYPE_OMP_TASKLOOP || type == TYPE_OMP_TARGET;

	char *json;
	size_t size;
	FILE *file = open_memstream(&json, &size);
	fputs(",\n{\"name\":", file);
	text_write_json(file, !named_by_type ? label : kind ? kind : number);
	fputs(",\"cat\":", file);
	text_write_json(file, kind ? kind : number);
	fclose(file);
	return json;
}

/* Starts an event's object. */
static void write_name(struct exporter *exporter, uint32_t type, int64_t value)
{
	struct exported_name *name = map_get(&exporter->names, type, (uint64_t)value);
	char *json = name && name->json ? name->json : make_name(exporter->trace, type, value);
	fputs_unlocked(json, exporter->file);
	if (name)
		name->json = json;
	else
		free(json);
}

static char *put_microseconds(char *text, uint64_t time)
{
	char *point = digits_unsigned(text, time / 1000), *end = digits_unsigned(point, 1000 + time % 1000);
	*point = '.';
	return end;
}

static char *put_place(const struct exporter *exporter, char *text, uint32_t index, uint32_t first_track, uint64_t time)
{
	const struct trace_row *row = &exporter->trace->rows[index];
	text = digits_unsigned(stpcpy(text, ",\"pid\":"), row->task + 1);
	text = digits_unsigned(stpcpy(text, ",\"tid\":"), first_track + row->thread + 1);
	return put_microseconds(stpcpy(text, ",\"ts\":"), time);
}

static void write_text(const struct exporter *exporter, const char *start, const char *end)
{
	fwrite_unlocked(start, 1, (size_t)(end - start), exporter->file);
}

static void write_slice(void *context, const struct view_interval *interval)
{
	struct exporter *exporter = context;
	if (!interval->type && (interval->value == STATE_IDLE || interval->value == STATE_NOT_CREATED))
		return;
	char event[LONGEST_EVENT];
	char *text = put_place(exporter, stpcpy(event, ",\"ph\":\"X\""), interval->row,
	                       interval->type ? 0 : STATE_TRACKS, interval->begin);
	text = put_microseconds(stpcpy(text, ",\"dur\":"), interval->end - interval->begin);
	write_name(exporter, interval->type, interval->value);
	write_text(exporter, event, stpcpy(text, "}"));
}

static void write_counter(struct exporter *exporter, const struct trace_record *reading)
{
	char event[LONGEST_EVENT];
	char *text = put_place(exporter, stpcpy(event, ",\"ph\":\"C\""), reading->row, 0, reading->time);
	text = digits_unsigned(stpcpy(text, ",\"args\":{\"thread "), exporter->trace->rows[reading->row].thread + 1);
	text = digits_signed(stpcpy(text, "\":"), reading->value);
	write_name(exporter, reading->type, 0);
	write_text(exporter, event, stpcpy(text, "}}"));
}

/* A flow's end is bound to the slice around it, so it is put just inside the call that receives. */
static void write_flow(struct exporter *exporter, const struct trace_record *record)
{
	const struct trace_message *message = record->message;
	if (message->physical_receive > trace_span(exporter->trace).to)
		return;
	uint64_t arrival = message->physical_receive - (message->physical_receive > record->time &&
	                                                !exporter->trace->rows[message->receiver].device);
	char event[LONGEST_EVENT];
	char *text = digits_unsigned(stpcpy(event, ",\n{\"name\":\"Message\",\"cat\":\"Message\",\"ph\":\"s\",\"id\":"),
	                             ++exporter->flows);
	text = put_place(exporter, text, record->row, 0, record->time);
	text = digits_signed(stpcpy(text, ",\"args\":{\"bytes\":"), message->size);
	text = digits_signed(stpcpy(text, ",\"tag\":"), message->tag);
	text = digits_unsigned(
		stpcpy(text, "}},\n{\"name\":\"Message\",\"cat\":\"Message\",\"ph\":\"f\",\"bp\":\"e\",\"id\":"),
		exporter->flows);
	write_text(exporter, event, stpcpy(put_place(exporter, text, message->receiver, 0, arrival), "}"));
}

static void write_records(void *context, const struct trace_record *records, size_t count)
{
	struct exporter *exporter = context;
	view_add(exporter->calls, records, count);
	view_add(exporter->states, records, count);
	for (const struct trace_record *record = records; record < records + count; record++) {
		if (record->kind == RECORD_MESSAGE)
			write_flow(exporter, record);
		else if (record->kind == RECORD_EVENT && type_is_counter(record->type))
			write_counter(exporter, record);
	}
}

static void write_track(FILE *file, const struct trace_row *row, bool of_states)
{
	uint32_t track = (of_states ? STATE_TRACKS : 0) + row->thread + 1;
	g_autofree char *name = g_strconcat(row->name, of_states ? " states" : "", NULL);
	fprintf(file,
	        ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":", row->task + 1,
	        track);
	text_write_json(file, name);
	fprintf(file,
	        "}},\n{\"name\":\"thread_sort_index\",\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"args\":{\"sort_index\":%u}}",
	        row->task + 1, track, 2 * row->thread + of_states);
}

static void write_start(const struct trace *trace, FILE *file)
{
	fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"notes\":", file);
	paragraph_write_json(file, trace->notes);
	fputs(",\"damage\":", file);
	paragraph_write_json(file, trace->damage);
	fputs("},\"traceEvents\":[", file);
	for (uint32_t task = 0; task < trace->task_count; task++)
		fprintf(file,
		        "%s\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%u,\"tid\":0,\"args\":{\"name\":\"Rank "
		        "%u\"}}",
		        task ? "," : "", task + 1, task);
	for (const struct trace_row *row = trace->rows; row < trace->rows + trace->row_count; row++) {
		write_track(file, row, false);
		write_track(file, row, true);
	}
}

/* False if the reading must be repeated. */
static bool export(struct trace *trace, FILE *file)
{
	struct exporter exporter = {.trace = trace, .file = file, .names = MAP_OF(struct exported_name, MAX_NAMES)};
	exporter.states =
		view_new(trace, (struct view_options){.kind = VIEW_STATES, .visit = write_slice, .context = &exporter});
	exporter.calls = view_new(
		trace, (struct view_options){.kind = VIEW_CALLS, .visit_whole = write_slice, .context = &exporter});
	write_start(trace, file);
	bool read = reader_read(trace, write_records, &exporter);
	view_finish(exporter.calls);
	view_finish(exporter.states);
	fputs("\n]}\n", file);

	MAP_EACH (struct exported_name, name, &exporter.names)
		free(name->json);
	map_clear(&exporter.names);
	return read;
}

int export_main(const struct subcommand *command, char **argv)
{
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, NULL);
	g_autoptr(Trace) trace = trace_open(arguments.operands[0], arguments.window);
	if (!trace)
		return EXIT_FAILURE;
	trace->messages_in_any_order = true;

	g_autofree char *path =
		arguments.output ? g_strdup(arguments.output) : trace_sibling(trace->path, ".perfetto.json");
	struct output_file output;
	for (;; output_discard(&output)) {
		if (!output_open(&output, path, arguments.operands))
			return EXIT_FAILURE;
		if (!output.temporary)
			reader_prepare(trace);
		if (export(trace, output.file))
			break;
	}
	if (!output_close(&output))
		return EXIT_FAILURE;
	if (strcmp(path, "-") != 0)
		tool_say("wrote %s; open it in Perfetto or chrome://tracing.", path);
	return reader_status(trace);
}
