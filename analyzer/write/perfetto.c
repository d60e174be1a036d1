#include "analyzer/write/perfetto.h"

#include <string.h>

#include "analyzer/analyses/view.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"

/* At most MAX_NAMES names are cached. Counter tracks beyond MAX_COUNTERS keep their value where nothing was counted. */
enum { MAX_NAMES = 1 << 16, MAX_COUNTERS = 1 << 22, LONGEST_EVENT = 512 };

enum track_kind { TRACK_OF_FRAMES, TRACK_OF_STATES, TRACK_KINDS };

/* The key is the row and the type. */
struct perfetto_counter {
	struct map_key key;
	uint64_t drawn_until;
	int64_t value;
};

/* By type and value: the members that name a slice. For a counter, its key. */
struct perfetto_name {
	struct map_key key;
	char *json;
	size_t length;
};

/* The event that was written last, if it has counters. Those of one row and time share it. */
struct counter_event {
	size_t end;
	uint64_t time;
	uint32_t row;
};

struct perfetto_writer {
	struct model *model;
	FILE *file;
	unsigned slot;
	struct bytes text; /* the brace that ends the file's last event, and the events that follow it */
	struct map names, counters;
	struct counter_event last;
	int64_t flows;
};

/* Perfetto reads IDs as Linux's: a thread's must be unique among all threads and processes. Processes count from 1. */
static uint32_t track_id(const struct trace *trace, uint32_t row, enum track_kind kind)
{
	return trace->task_count + 1 + TRACK_KINDS * row + kind;
}

static void make_name(const struct trace *trace, uint32_t type, int64_t value, struct perfetto_name *name)
{
	g_autofree char *number = g_strdup_printf("%u", type), *label = view_name(trace, type, value);
	const char *type_label = type ? labels_type(trace->labels, type) : "State",
		   *category = type_label ? type_label : number;
	struct json json = {.file = open_memstream(&name->json, &name->length)};
	if (type_is_counter(type)) {
		json_escaped_key(&json, category);
	} else {
		json_text(&json, "name", label);
		json_text(&json, "cat", category);
	}
	fclose(json.file);
}

/* Returns the end of the text, with room for `size` more bytes. */
static char *reserve(struct bytes *text, size_t size)
{
	ARRAY_RESERVE(&trace_allocator, *text, text->count + size);
	return text->items + text->count;
}

static void keep(struct bytes *text, const char *end)
{
	text->count = (size_t)(end - text->items);
}

/* Returns the end of the text, with room for the rest of an event. */
static char *add_name(struct perfetto_writer *writer, uint32_t type, int64_t value)
{
	struct perfetto_name uncached = {0}, *cached = map_get(&writer->names, type, (uint64_t)value),
			     *name = cached ? cached : &uncached;
	if (!name->json)
		make_name(writer->model->trace, type, value, name);
	char *text = json_put_copy(reserve(&writer->text, name->length + LONGEST_EVENT), name->json, name->length);
	if (!cached)
		free(uncached.json);
	return text;
}

static inline char *begin_event(struct perfetto_writer *writer, const char *phase, uint32_t row, enum track_kind kind,
                                uint64_t time)
{
	const struct trace *trace = writer->model->trace;
	char *text = json_put_word(json_put_object(reserve(&writer->text, LONGEST_EVENT), NULL), "ph", phase);
	text = json_put_integer(text, "pid", trace->rows[row].task + 1);
	return json_put_thousandths(json_put_integer(text, "tid", track_id(trace, row, kind)), "ts", time);
}

static void write_slice(void *context, const struct view_interval *slice)
{
	struct perfetto_writer *writer = context;
	if (!slice->type && (slice->value == STATE_IDLE || slice->value == STATE_NOT_CREATED))
		return;
	char *text =
		begin_event(writer, "X", slice->row, slice->type ? TRACK_OF_FRAMES : TRACK_OF_STATES, slice->begin);
	keep(&writer->text, json_put_thousandths(text, "dur", slice->end - slice->begin));
	keep(&writer->text, json_put_object_end(add_name(writer, slice->type, slice->value)));
}

static enum model_interest follow(G_GNUC_UNUSED void *writer, uint32_t type, bool on_device)
{
	enum type_role role = type_role(type);
	return role_is_frame(role) && (on_device || !role_is_device_work(role)) ? FOLLOW_FRAMES : FOLLOW_NOTHING;
}

/* A frame's data is the start of its slice. */
static void enter(void *writer, G_GNUC_UNUSED const struct model_row *row, struct model_frame *frame)
{
	frame->data[((struct perfetto_writer *)writer)->slot] = frame->entered;
}

/* Slices must nest, so a frame that crosses the one that is left is split there. */
static void leave(void *context, const struct model_row *row, const struct model_frame *left, uint64_t time)
{
	struct perfetto_writer *writer = context;
	for (struct model_frame *frame = row->frames.open.items + row->frames.open.count; frame-- > left;) {
		write_slice(writer, &(struct view_interval){frame->data[writer->slot], time, frame->value, row->index,
		                                            frame->type, true, 0});
		frame->data[writer->slot] = time;
	}
}

/* Perfetto names a counter's track after the event and the key in its arguments. */
static void write_counter(struct perfetto_writer *writer, uint32_t row, uint32_t type, uint64_t time, int64_t value)
{
	if (writer->last.end == writer->text.count && writer->last.row == row && writer->last.time == time) {
		writer->text.count -= 2; /* reopens the event and its arguments */
	} else {
		char name[sizeof "Thread " + DECIMAL_ROOM];
		*decimal_unsigned(stpcpy(name, "Thread "), writer->model->trace->rows[row].thread + 1) = '\0';
		char *text = json_put_word(begin_event(writer, "C", row, TRACK_OF_FRAMES, time), "name", name);
		keep(&writer->text, json_put_object(text, "args"));
	}
	keep(&writer->text, json_put_object_end(json_put_object_end(decimal_signed(add_name(writer, type, 0), value))));
	writer->last = (struct counter_event){writer->text.count, time, row};
}

/* A reading counts the time before it, but Perfetto draws a value from its time on. Time that was not counted has 0. */
static void write_reading(void *context, const struct view_interval *reading)
{
	struct perfetto_writer *writer = context;
	struct perfetto_counter unkept = {0},
				*counter = map_get(&writer->counters, reading->row, reading->type) ?: &unkept;
	if (counter->value && counter->drawn_until < reading->begin)
		write_counter(writer, reading->row, reading->type, counter->drawn_until, counter->value = 0);
	if (!counter->drawn_until || counter->value != reading->value)
		write_counter(writer, reading->row, reading->type, reading->begin, counter->value = reading->value);
	counter->drawn_until = reading->end;
}

static void finish(void *context)
{
	struct perfetto_writer *writer = context;
	const struct model *model = writer->model;
	for (const struct model_row *row = model->rows; row < model->rows + model->trace->row_count; row++)
		if (row->frames.open.count)
			leave(writer, row, row->frames.open.items,
			      MAX(trace_span(model->trace).to, row->seen_until - 1));
	MAP_EACH (const struct perfetto_counter, counter, &writer->counters)
		write_counter(writer, (uint32_t)counter->key.major, (uint32_t)counter->key.minor, counter->drawn_until,
		              0);
}

static inline char *begin_flow(struct perfetto_writer *writer, const char *phase, uint32_t row, uint64_t time)
{
	char *text = json_put_word(begin_event(writer, phase, row, TRACK_OF_FRAMES, time), "name", "Message");
	return json_put_integer(json_put_word(text, "cat", "Message"), "id", writer->flows);
}

/* A flow's end is bound to the slice around it, so the end is put just inside the call that receives. */
static void write_flow(void *context, const struct trace_record *record)
{
	struct perfetto_writer *writer = context;
	const struct trace *trace = writer->model->trace;
	const struct trace_message *message = record->message;
	if (message->physical_receive > trace_span(trace).to)
		return;
	uint64_t arrival = message->physical_receive -
	                   (message->physical_receive > record->time && !trace->rows[message->receiver].device);
	writer->flows++;
	char *text = json_put_object(begin_flow(writer, "s", record->row, record->time), "args");
	text = json_put_integer(json_put_integer(text, "bytes", message->size), "tag", message->tag);
	keep(&writer->text, json_put_object_end(json_put_object_end(text)));
	text = json_put_word(begin_flow(writer, "f", message->receiver, arrival), "bp", "e");
	keep(&writer->text, json_put_object_end(text));
}

static void flush(struct perfetto_writer *writer)
{
	fwrite(writer->text.items + 1, 1, writer->text.count - 1, writer->file);
	writer->text.count = 1;
	writer->last.end = 0;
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
	if (track)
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
		for (enum track_kind kind = 0; kind < TRACK_KINDS; kind++) {
			g_autofree char *name = g_strconcat(row->name, kind == TRACK_OF_STATES ? " states" : "", NULL);
			uint32_t track = track_id(trace, (uint32_t)(row - trace->rows), kind);
			write_metadata(json, "thread_name", row->task, track, name, 0);
			write_metadata(json, "thread_sort_index", row->task, track, NULL,
			               TRACK_KINDS * row->thread + kind);
		}
	}
}

bool perfetto_write(struct trace *trace, FILE *file)
{
	g_autoptr(Model) model = model_new(trace);
	struct perfetto_writer writer = {model, file, .names = MAP_OF(struct perfetto_name, MAX_NAMES),
	                                 MAP_WITH(&model->pool, struct perfetto_counter, MAX_COUNTERS)};
	view_attach(model, (struct view_options){VIEW_COUNTER, .visit = write_reading, .context = &writer});
	view_attach(model, (struct view_options){VIEW_STATES, .visit = write_slice, .context = &writer});
	writer.slot = model_take_slot(model);
	model_add_visitor(model, (struct model_visitor){&writer, .interest = follow, .enter = enter, .leave = leave,
	                                                .message = write_flow, .finish = finish});
	struct json json = {.file = file};
	write_start(trace, &json);
	keep(&writer.text, json_put_object_end(reserve(&writer.text, LONGEST_EVENT)));
	bool is_final = pass_read(trace, write_records, &writer);
	model_finish(model);
	flush(&writer);
	json_end(&json, ']');
	json_end(&json, '}');
	fputc('\n', file);

	g_free(writer.text.items);
	MAP_EACH (struct perfetto_name, name, &writer.names)
		free(name->json);
	map_clear(&writer.names);
	return is_final;
}
