#include "analyzer/write/perfetto.h"

#include <string.h>

#include "analyzer/analyses/view.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"
#include "analyzer/write/paragraph.h"
#include "base/decimal.h"
#include "base/json.h"

/* A state track's number is its thread's plus STATE_TRACKS. At most MAX_NAMES names are cached. */
enum { STATE_TRACKS = 1000000, MAX_NAMES = 1 << 16, LONGEST_EVENT = 512 };

/* The start of an event's object, by type and value. */
struct perfetto_name {
	struct map_key key;
	char *json;
	size_t length;
};

/* The events are put together without the JSON writer, which would take several times as long. */
struct perfetto_writer {
	struct model *model;
	FILE *file;
	unsigned id;
	struct bytes text;
	struct map names;
	uint64_t flows;
};

static void make_name(const struct trace *trace, uint32_t type, int64_t value, struct perfetto_name *name)
{
	g_autofree char *number = g_strdup_printf("%u", type), *label = view_name(trace, type, value);
	const char *type_label = type ? labels_type(trace->labels, type) : "State",
		   *category = type_label ? type_label : number;
	struct json json = {open_memstream(&name->json, &name->length), .needs_comma = true, .space = "\n"};
	json_begin(&json, NULL, '{');
	json_text(&json, "name", type_is_counter(type) ? category : label);
	json_text(&json, "cat", category);
	fclose(json.file);
}

/* Returns the end of the text, with room for `size` more bytes. */
static char *reserve(struct bytes *text, size_t size)
{
	ARRAY_RESERVE(&trace_allocator, *text, text->count + size);
	return text->items + text->count;
}

static char *begin_event(struct perfetto_writer *writer, uint32_t type, int64_t value)
{
	struct perfetto_name uncached = {0}, *cached = map_get(&writer->names, type, (uint64_t)value),
			     *name = cached ? cached : &uncached;
	if (!name->json)
		make_name(writer->model->trace, type, value, name);
	char *text = mempcpy(reserve(&writer->text, name->length + LONGEST_EVENT), name->json, name->length);
	if (!cached)
		free(uncached.json);
	return text;
}

static void end_event(struct perfetto_writer *writer, char *text)
{
	*text = '}';
	writer->text.count = (size_t)(text + 1 - writer->text.items);
}

static char *put_microseconds(char *text, uint64_t time)
{
	char *point = decimal_unsigned(text, time / 1000), *end = decimal_unsigned(point, 1000 + time % 1000);
	*point = '.';
	return end;
}

static char *put_place(const struct perfetto_writer *writer, char *text, uint32_t index, uint32_t first_track,
                       uint64_t time)
{
	const struct trace_row *row = &writer->model->trace->rows[index];
	text = decimal_unsigned(stpcpy(text, ",\"pid\":"), row->task + 1);
	text = decimal_unsigned(stpcpy(text, ",\"tid\":"), first_track + row->thread + 1);
	return put_microseconds(stpcpy(text, ",\"ts\":"), time);
}

static void write_slice(void *writer, const struct view_interval *slice)
{
	if (!slice->type && (slice->value == STATE_IDLE || slice->value == STATE_NOT_CREATED))
		return;
	char *text = stpcpy(begin_event(writer, slice->type, slice->value), ",\"ph\":\"X\"");
	text = put_place(writer, text, slice->row, slice->type ? 0 : STATE_TRACKS, slice->begin);
	end_event(writer, put_microseconds(stpcpy(text, ",\"dur\":"), slice->end - slice->begin));
}

static enum model_interest follow(G_GNUC_UNUSED void *writer, uint32_t type, bool on_device)
{
	enum type_role role = type_role(type);
	if (role_is_frame(role) && (on_device || !role_is_device_work(role)))
		return FOLLOW_FRAMES;
	return role_is_counter(role) ? FOLLOW_EVENTS : FOLLOW_NOTHING;
}

/* A frame's data is the start of its slice. */
static void enter(void *writer, G_GNUC_UNUSED const struct model_row *row, struct model_frame *frame)
{
	frame->data[((struct perfetto_writer *)writer)->id] = frame->entered;
}

/* Slices must nest, so a frame that crosses the one that is left is split there. */
static void leave(void *context, const struct model_row *row, const struct model_frame *left, uint64_t time)
{
	struct perfetto_writer *writer = context;
	for (struct model_frame *frame = row->frames.open.items + row->frames.open.count; frame-- > left;) {
		write_slice(writer, &(struct view_interval){frame->data[writer->id], time, frame->value, row->index,
		                                            frame->type, true, 0});
		frame->data[writer->id] = time;
	}
}

static void finish(void *context)
{
	const struct model *model = ((struct perfetto_writer *)context)->model;
	for (const struct model_row *row = model->rows; row < model->rows + model->trace->row_count; row++)
		if (row->frames.open.count)
			leave(context, row, row->frames.open.items,
			      MAX(trace_span(model->trace).to, row->seen_until - 1));
}

static void write_counter(void *context, const struct model_row *row, const struct trace_record *reading)
{
	struct perfetto_writer *writer = context;
	if (!type_is_counter(reading->type))
		return;
	char *text = stpcpy(begin_event(writer, reading->type, 0), ",\"ph\":\"C\"");
	text = put_place(writer, text, row->index, 0, reading->time);
	text = decimal_unsigned(stpcpy(text, ",\"args\":{\"thread "),
	                        writer->model->trace->rows[row->index].thread + 1);
	end_event(writer, stpcpy(decimal_signed(stpcpy(text, "\":"), reading->value), "}"));
}

/* A flow's end is bound to the slice around it, so the end is put just inside the call that receives. */
static void write_flow(void *context, const struct trace_record *record)
{
#define FLOW_START ",\n{\"name\":\"Message\",\"cat\":\"Message\",\"ph\":"
	struct perfetto_writer *writer = context;
	const struct trace *trace = writer->model->trace;
	const struct trace_message *message = record->message;
	if (message->physical_receive > trace_span(trace).to)
		return;
	uint64_t arrival = message->physical_receive -
	                   (message->physical_receive > record->time && !trace->rows[message->receiver].device);
	char *text = stpcpy(reserve(&writer->text, LONGEST_EVENT), FLOW_START "\"s\",\"id\":");
	text = put_place(writer, decimal_unsigned(text, ++writer->flows), record->row, 0, record->time);
	text = decimal_signed(stpcpy(text, ",\"args\":{\"bytes\":"), message->size);
	text = decimal_signed(stpcpy(text, ",\"tag\":"), message->tag);
	text = decimal_unsigned(stpcpy(text, "}}" FLOW_START "\"f\",\"bp\":\"e\",\"id\":"), writer->flows);
	end_event(writer, put_place(writer, text, message->receiver, 0, arrival));
}

static void flush(struct perfetto_writer *writer)
{
	if (writer->text.count)
		fwrite(writer->text.items, 1, writer->text.count, writer->file);
	writer->text.count = 0;
}

static void write_records(void *writer, const struct trace_record *records, size_t count)
{
	model_replay(((struct perfetto_writer *)writer)->model, records, count);
	flush(writer);
}

/* An event that gives a process or a track its name, or else its place in the order of tracks. */
static void write_metadata(struct json *json, const char *event, uint32_t task, uint32_t track, const char *name,
                           uint32_t order)
{
	json->space = "\n";
	json_begin(json, NULL, '{');
	json_text(json, "name", event);
	json_text(json, "ph", "M");
	json_count(json, "pid", task + 1);
	json_count(json, "tid", track);
	json_begin(json, "args", '{');
	if (name)
		json_text(json, "name", name);
	else
		json_count(json, "sort_index", order);
	json_end(json, '}');
	json_end(json, '}');
}

static void write_start(const struct trace *trace, struct json *json)
{
	json_begin(json, NULL, '{');
	json_text(json, "displayTimeUnit", "ns");
	json_begin(json, "otherData", '{');
	paragraph_write_json(json_value(json, "notes"), trace->notes);
	paragraph_write_json(json_value(json, "damage"), trace->damage);
	json_end(json, '}');
	json_begin(json, "traceEvents", '[');
	for (uint32_t task = 0; task < trace->task_count; task++) {
		g_autofree char *name = g_strdup_printf("Rank %u", task);
		write_metadata(json, "process_name", task, 0, name, 0);
	}
	for (const struct trace_row *row = trace->rows; row < trace->rows + trace->row_count; row++) {
		for (uint32_t of_states = 0; of_states <= 1; of_states++) {
			g_autofree char *name = g_strconcat(row->name, of_states ? " states" : "", NULL);
			uint32_t track = of_states * STATE_TRACKS + row->thread + 1;
			write_metadata(json, "thread_name", row->task, track, name, 0);
			write_metadata(json, "thread_sort_index", row->task, track, NULL, 2 * row->thread + of_states);
		}
	}
}

bool perfetto_write(struct trace *trace, FILE *file)
{
	g_autoptr(Model) model = model_new(trace);
	struct perfetto_writer writer = {model, file, .names = MAP_OF(struct perfetto_name, MAX_NAMES)};
	view_attach(model, (struct view_options){VIEW_STATES, .visit = write_slice, .context = &writer});
	writer.id = model_add_visitor(model, (struct model_visitor){&writer, .interest = follow, .enter = enter,
	                                                            .leave = leave, .event = write_counter,
	                                                            .message = write_flow, .finish = finish});
	write_start(trace, &(struct json){.file = file});
	bool is_final = pass_read(trace, write_records, &writer);
	model_finish(model);
	flush(&writer);
	fputs("\n]}\n", file);

	g_free(writer.text.items);
	MAP_EACH (struct perfetto_name, name, &writer.names)
		free(name->json);
	map_clear(&writer.names);
	return is_final;
}
