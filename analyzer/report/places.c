#include "analyzer/report/places.h"

#include "analyzer/analyses/view.h"
#include "analyzer/read/labels.h"
#include "analyzer/report/timeline.h"
#include "base/map.h"
#include "events/label.h"
#include "profile/samples.h"

enum { MAX_PLACES = 1 << 16, WRITTEN_NAMES = 5000 };

struct place_instance {
	uint64_t size, from, to;
	uint32_t row, other_row;
	int64_t tag;
};

/* The largest instance of something, and the sum of all. */
struct place {
	struct map_key key;
	struct place_instance largest;
	uint64_t total;
	uint64_t first, last; /* when the first instance begins, and the last one ends */
};

/* A row's latest consecutive samples in one function. */
struct sample_run {
	int64_t function;
	uint64_t from, count;
	uint64_t at_work; /* all of the row's samples that the profile counts */
	bool was_in_team;
};

struct places {
	struct model *model;
	uint32_t group;
	struct map names;  /* by type, with the line's value in bits 32-63, and value. A state's type is 0 */
	struct map bursts; /* by the length's first digit and power of ten */
	struct map pairs;  /* by the sender's and the receiver's group */
	struct sample_run runs[];
};

/* It is always inlined, so that an instance is stored only if it is the largest. */
static inline __attribute__((always_inline)) void offer(struct map *map, struct map_key key, uint64_t amount,
                                                        struct place_instance instance)
{
	struct place *place = map_get(map, key.major, key.minor);
	if (!place)
		return;
	if (G_UNLIKELY(instance.size > place->largest.size || !place->last))
		place->largest = instance;
	place->total += amount;
	place->first = place->last ? MIN(place->first, instance.from) : instance.from;
	place->last = MAX(place->last, instance.to);
}

static inline __attribute__((always_inline)) void offer_time(struct map *map, struct map_key key, uint32_t row,
                                                             uint64_t from, uint64_t to)
{
	offer(map, key, to - from, (struct place_instance){to - from, from, to, .row = row});
}

static void take_state(void *context, const struct view_interval *state)
{
	struct places *places = context;
	const struct trace_row *row = &places->model->trace->rows[state->row];
	offer_time(&places->names, (struct map_key){0, (uint64_t)state->value}, state->row, state->begin, state->end);
	if (state->value != STATE_RUNNING || row->device || trace_row_is_monitor(row))
		return;
	struct map_key digit = {state->end - state->begin, 0};
	for (; digit.major >= 10; digit.major /= 10)
		digit.minor++;
	offer_time(&places->bursts, digit, state->row, state->begin, state->end);
}

static enum model_interest follow(G_GNUC_UNUSED void *places, uint32_t type, bool on_device)
{
	enum type_role role = type_role(type);
	return role_is_frame(role) && (on_device || !role_is_device_work(role)) ? FOLLOW_FRAMES
	       : type == TYPE_SAMPLE                                            ? FOLLOW_EVENTS
	                                                                        : FOLLOW_NOTHING;
}

static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct places *places = context;
	places->runs[row->index].was_in_team |= type_role(frame->type) == ROLE_PARALLEL;
	int64_t line = type_is_mpi_call(frame->type) ? row->call.caller_line : frame->line;
	offer_time(&places->names, (struct map_key){frame->type | (uint64_t)line << 32, (uint64_t)frame->value},
	           row->index, frame->entered, time);
}

static void take_sample(void *context, const struct model_row *row, const struct trace_record *sample)
{
	struct places *places = context;
	struct sample_run *run = &places->runs[row->index];
	if (sample->type != TYPE_SAMPLE || !sample->value)
		return;
	if (run->function != sample->value)
		*run = (struct sample_run){sample->value, sample->time, 0, run->at_work, run->was_in_team};
	bool has_state = row->state.end > row->state.begin && sample->time <= row->state.end;
	run->at_work += samples_count_in(has_state ? row->state.state : STATE_IDLE, run->was_in_team);
	offer(&places->names, (struct map_key){TYPE_SAMPLE, (uint64_t)sample->value}, 1,
	      (struct place_instance){++run->count, run->from, sample->time, .row = row->index});
}

static void take_message(void *context, const struct trace_record *record)
{
	struct places *places = context;
	const struct trace_message *message = record->message;
	const struct trace_row *rows = places->model->trace->rows, *sender = &rows[record->row],
			       *receiver = &rows[message->receiver];
	if (!sender->device && !receiver->device)
		offer(&places->pairs, (struct map_key){sender->task / places->group, receiver->task / places->group}, 0,
		      (struct place_instance){(uint64_t)MAX(message->size, 0), record->time,
		                              MAX(message->physical_receive, record->time), record->row,
		                              message->receiver, message->tag});
}

static void finish(void *context)
{
	const struct model *model = ((struct places *)context)->model;
	for (const struct model_row *row = model->rows; row < model->rows + model->trace->row_count; row++)
		ARRAY_EACH (frame, row->frames.open)
			if (role_is_frame(type_role(frame->type)))
				leave(context, row, frame, MAX(trace_span(model->trace).to, frame->entered));
}

struct places *places_attach(struct model *model, uint32_t group)
{
	struct places *places = model_alloc(model, sizeof *places + model->trace->row_count * sizeof *places->runs);
	struct map empty = MAP_WITH(&model->pool, struct place, MAX_PLACES);
	*places = (struct places){model, group, empty, empty, empty};
	view_attach(model, (struct view_options){VIEW_STATES, .visit = take_state, .context = places});
	model_add_visitor(model,
	                  (struct model_visitor){places, .needs_lines = true, .interest = follow, .leave = leave,
	                                         .event = take_sample, .message = take_message, .finish = finish});
	return places;
}

static void write_name(const struct trace *trace, const struct place *place, struct json *json)
{
	uint32_t type = (uint32_t)place->key.major;
	const char *const *name = timeline_named_views;
	for (struct view_options view; type && view_parse(*name, &view) && !view_follows(&view, type, true);)
		name++;
	g_autofree char *label = view_name(trace, type, (int64_t)place->key.minor);
	uint32_t line_type = type_is_mpi_call(type) ? TYPE_CALLER_LINE : type_row(type)->line_type;
	const char *line = labels_value(trace->labels, line_type, (int64_t)(place->key.major >> 32));
	json_text(json, "view", *name);
	json_text(json, "label", label);
	json_text(json, "location", label_location(line).text);
	json_count(json, "first", place->first);
	json_count(json, "last", place->last);
}

static void write_places(const struct places *places, const struct map *map, const char *key, struct json *json)
{
	json_begin(json, key, '[');
	MAP_EACH (const struct place, place, map) {
		json->space = "\n";
		json_begin(json, NULL, '{');
		if (map == &places->names)
			write_name(places->model->trace, place, json);
		if (map == &places->pairs) {
			json_count(json, "receiver", place->largest.other_row);
			json_count(json, "size", place->largest.size);
			json_integer(json, "tag", place->largest.tag);
		}
		json_count(json, "row", place->largest.row);
		json_count(json, "from", place->largest.from);
		json_count(json, "to", place->largest.to);
		json_end(json, '}');
	}
	json_end(json, ']');
}

/* Sampled functions come first, since their totals are counts and not times. */
static int compare_totals(const void *a, const void *b)
{
	const struct place *first = a, *second = b;
	int order = (second->key.major == TYPE_SAMPLE) - (first->key.major == TYPE_SAMPLE);
	return order ? order : (first->total < second->total) - (first->total > second->total);
}

void places_write(struct places *places, struct json *json)
{
	if (places->names.count)
		qsort(places->names.items, places->names.count, sizeof(struct place), compare_totals);
	places->names.count = MIN(places->names.count, WRITTEN_NAMES);
	write_places(places, &places->names, "names", json);
	write_places(places, &places->bursts, "bursts", json);
	write_places(places, &places->pairs, "pairs", json);

	const struct place *first = places->names.items;
	bool has_samples = first && first->key.major == TYPE_SAMPLE;
	json_begin(json, "samples", '[');
	for (uint32_t row = 0; has_samples && row < places->model->trace->row_count; row++)
		json_count(json, NULL, places->runs[row].at_work);
	json_end(json, ']');
}
