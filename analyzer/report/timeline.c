#include "analyzer/report/timeline.h"

#include "analyzer/report/track.h"
#include "base/map.h"
#include "base/varint.h"

enum { MAX_LANES = 2048, MAX_MESSAGES = 50000, MESSAGE_BINS = 2048, MAX_LONG_FRAMES = 50000 };
enum { NAMED_VIEWS = 6, MAIN_VIEWS = 3, MAX_TYPES = 32, MAX_TYPE_ROWS = 1 << 17 };
enum { MAIN_BYTES = 3700000, NAMED_BYTES = 2000000, TYPE_BYTES = 500000, ALL_BYTES = 13000000 };

const char *const timeline_named_views[NAMED_VIEWS + 1] = {"states", "mpi", "code", "openmp", "calls", "samples"};

/* A model has room for few views, and only the pass shows which types occur. So each further type gets a model of its
 * own, which sees only that type's events. */
struct type_track {
	struct map_key key;
	struct model *model;
	struct track *track;
};

struct timeline_message {
	uint64_t sent, received;
	int64_t size, tag;
	uint32_t sender, receiver, hash;
};

/* A region that is longer than a bin, kept so that a reduced timeline still has its stack. */
struct long_frame {
	uint64_t begin, end;
	int64_t value;
	uint32_t type, row;
};

struct timeline {
	const struct trace *trace;
	struct time_window span;
	struct kept_rows lanes;
	struct track *named[NAMED_VIEWS];
	struct map types;
	ARRAY(struct long_frame) frames;
	uint64_t shortest_frame;
	ARRAY(struct timeline_message) sample;
	uint64_t message_count, message_bin_length, messages[MESSAGE_BINS + 1];
	uint32_t highest_hash; /* the sample keeps each message whose hash is no higher */
};

char *timeline_view_of_type(uint32_t type)
{
	return g_strdup_printf("%s:%u", type_is_counter(type) ? "counter" : "type", type);
}

/* Frames are in the named views. Lines, callers and other details of a call would crowd out the rest. */
static bool has_own_track(uint32_t type)
{
	struct type_traits traits = type_traits(type);
	return !role_is_frame(traits.role) && traits.role != ROLE_LINE &&
	       (traits.nesting != NESTING_INSTANT || traits.role != ROLE_NONE);
}

static enum model_interest follow(G_GNUC_UNUSED void *timeline, uint32_t type, bool on_device)
{
	return has_own_track(type) ? FOLLOW_EVENTS
	                           : view_follows(&(struct view_options){.kind = VIEW_CODE}, type, on_device);
}

static struct type_track *add_type(struct timeline *timeline, uint32_t type)
{
	/* Half of the room is kept for counters and for the program's own types. */
	bool is_minor = type_traits(type).family != FAMILY_NONE && !type_is_counter(type);
	struct type_track *added = is_minor && timeline->types.count >= timeline->types.limit / 2
	                                   ? NULL
	                                   : map_add(&timeline->types, type, 0);
	if (added) {
		g_autofree char *name = timeline_view_of_type(type);
		added->model = model_new(timeline->trace);
		added->track = track_attach(added->model, name, &timeline->lanes, TYPE_BYTES);
	}
	return added;
}

static void take_event(void *context, G_GNUC_UNUSED const struct model_row *row, const struct trace_record *event)
{
	struct timeline *timeline = context;
	struct type_track *own = map_find(&timeline->types, event->type, 0);
	if (own || (has_own_track(event->type) && (own = add_type(timeline, event->type))))
		model_replay(own->model, event, 1);
	if (event->type == TYPE_COUNTER_SET)
		MAP_EACH (struct type_track, counter, &timeline->types)
			if (type_is_counter((uint32_t)counter->key.major))
				model_replay(counter->model, event, 1);
}

static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct timeline *timeline = context;
	if (time - frame->entered < timeline->shortest_frame || timeline->lanes.of_row[row->index] == NO_LANE)
		return;
	ARRAY_RESERVE(&trace_allocator, timeline->frames, timeline->frames.count + 1);
	timeline->frames.items[timeline->frames.count++] =
		(struct long_frame){frame->entered, time, frame->value, frame->type, row->index};
	while (timeline->frames.count > MAX_LONG_FRAMES) {
		timeline->shortest_frame *= 2;
		ARRAY_KEEP(other, timeline->frames, other->end - other->begin >= timeline->shortest_frame);
	}
}

static void take_message(void *context, const struct trace_record *record)
{
	struct timeline *timeline = context;
	const struct trace_message *message = record->message;
	const uint32_t *lanes = timeline->lanes.of_row;
	if (record->time > timeline->span.to)
		return;
	timeline->messages[(record->time - timeline->span.from) / timeline->message_bin_length]++;
	uint32_t hash = (uint32_t)hash_pair(0, ++timeline->message_count);
	if (hash > timeline->highest_hash || lanes[record->row] == NO_LANE || lanes[message->receiver] == NO_LANE)
		return;
	ARRAY_RESERVE(&trace_allocator, timeline->sample, timeline->sample.count + 1);
	timeline->sample.items[timeline->sample.count++] =
		(struct timeline_message){record->time,  MAX(message->physical_receive, record->time),
	                                  message->size, message->tag,
	                                  record->row,   message->receiver,
	                                  hash};
	if (timeline->sample.count > MAX_MESSAGES) {
		timeline->highest_hash /= 2;
		ARRAY_KEEP(line, timeline->sample, line->hash <= timeline->highest_hash);
	}
}

static void free_timeline(void *context)
{
	struct timeline *timeline = context;
	for (size_t i = 0; i < NAMED_VIEWS; i++)
		track_clear(timeline->named[i]);
	MAP_EACH (struct type_track, type, &timeline->types) {
		track_clear(type->track);
		model_free(type->model);
	}
	g_free(timeline->frames.items);
	g_free(timeline->sample.items);
}

/* With too many rows, only evenly spaced tasks are kept. */
static struct kept_rows choose_lanes(struct model *model)
{
	const struct trace *trace = model->trace;
	uint32_t step = (trace->row_count + MAX_LANES - 1) / MAX_LANES;
	struct kept_rows lanes = {model_alloc(model, trace->row_count * sizeof *lanes.of_row), 0};
	for (uint32_t row = 0; row < trace->row_count; row++)
		lanes.of_row[row] = trace->rows[row].task % step || lanes.count == MAX_LANES ? NO_LANE : lanes.count++;
	return lanes;
}

struct timeline *timeline_attach(struct model *model)
{
	const struct trace *trace = model->trace;
	struct timeline *timeline = model_alloc(model, sizeof *timeline);
	*timeline = (struct timeline){
		.trace = trace,
		.span = trace_span(trace),
		.lanes = choose_lanes(model),
		.types = MAP_WITH(&model->pool, struct type_track, MIN(MAX_TYPES, MAX_TYPE_ROWS / trace->row_count)),
		.highest_hash = UINT32_MAX};
	timeline->shortest_frame = timeline->message_bin_length =
		(timeline->span.to - timeline->span.from) / MESSAGE_BINS + 1;
	for (size_t i = 0; i < NAMED_VIEWS; i++)
		timeline->named[i] = track_attach(model, timeline_named_views[i], &timeline->lanes,
		                                  i < MAIN_VIEWS ? MAIN_BYTES : NAMED_BYTES);
	model_add_visitor(model,
	                  (struct model_visitor){timeline, .interest = follow, .leave = leave, .event = take_event,
	                                         .message = take_message, .free = free_timeline});
	return timeline;
}

static void write_numbers(struct bytes *bytes, const uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		varint_append(&trace_allocator, bytes, numbers[i]);
}

static void write_messages(const struct timeline *timeline, struct json *json)
{
	struct bytes bytes = {0};
	uint64_t previous = timeline->span.from;
	ARRAY_EACH (line, timeline->sample) {
		const uint64_t numbers[] = {
			line->sent - previous, line->received - line->sent,  line->sender,
			line->receiver,        (uint64_t)MAX(line->size, 0), (uint64_t)CLAMP(line->tag, 0, INT32_MAX)};
		write_numbers(&bytes, numbers, G_N_ELEMENTS(numbers));
		previous = line->sent;
	}
	json_count(json, "messageCount", timeline->message_count);
	track_write_bytes(json, "messages", &bytes);
	g_free(bytes.items);
}

static void write_long_frames(const struct timeline *timeline, struct json *json)
{
	struct bytes bytes = {0};
	ARRAY_EACH (frame, timeline->frames) {
		const uint64_t numbers[] = {frame->row, frame->begin, frame->end - frame->begin, frame->type,
		                            (uint64_t)frame->value};
		write_numbers(&bytes, numbers, G_N_ELEMENTS(numbers));
	}
	json_count(json, "shortestFrame", timeline->shortest_frame);
	track_write_bytes(json, "longFrames", &bytes);
	g_free(bytes.items);
}

bool timeline_write(struct timeline *timeline, GPtrArray *views, FILE *file)
{
	struct json json = {.file = file};
	json_begin(&json, NULL, '{');
	json_begin(&json, "rows", '[');
	for (uint32_t row = 0; row < timeline->trace->row_count; row++)
		if (timeline->lanes.of_row[row] != NO_LANE)
			json_count(&json, NULL, row);
	json_end(&json, ']');
	write_messages(timeline, &json);
	write_long_frames(timeline, &json);

	bool exact = timeline->lanes.count == timeline->trace->row_count &&
	             timeline->message_count == timeline->sample.count;
	uint64_t fullest = 1;
	for (size_t bin = 0; bin <= MESSAGE_BINS; bin++)
		fullest = MAX(fullest, timeline->messages[bin]);
	double exact_length = 0.8 * MAX_MESSAGES * (double)timeline->message_bin_length / (double)fullest;

	size_t room = ALL_BYTES;
	json_begin(&json, "tracks", '[');
	for (size_t i = 0; i < NAMED_VIEWS + timeline->types.count; i++) {
		struct type_track *type = i < NAMED_VIEWS ? NULL : map_at(&timeline->types, i - NAMED_VIEWS);
		struct track *track = type ? type->track : timeline->named[i];
		if (type)
			model_finish(type->model);
		const char *name = track_write(track, &room, &json);
		if (name)
			g_ptr_array_add(views, (char *)name);
		if (track_is_reduced(track)) {
			exact &= i >= NAMED_VIEWS;
			exact_length = MIN(exact_length, track_exact_length(track));
		}
	}
	json_end(&json, ']');
	json_count(&json, "exactLength", (uint64_t)CLAMP(exact_length, 1, (double)TRACE_MAX_TIME));
	json_end(&json, '}');
	return exact;
}
