#include "analyzer/viewer/picture.h"

#include "analyzer/read/append.h"
#include "analyzer/viewer/cfg_view.h"
#include "analyzer/viewer/message_sample.h"
#include "analyzer/viewer/row_reader.h"
#include "base/json.h"
#include "base/varint.h"

enum { MOST_MESSAGES = 2000 };

#define ONLY_MESSAGES ((struct record_filter){1U << RECORD_MESSAGE, EVERY_ROW})

struct picture {
	struct picture_plan plan;
	const struct plan_part *part; /* the one whose records are being read */
	struct time_grid grid;
	struct tally *tally;
	struct message_sample messages;
	bool is_final;
	double unit; /* see cfg_view_draw */

	/* What is written. */
	struct bytes cells;
	uint32_t *numbers;               /* for each of the pyramid's values, its index in `totals` plus 1, or 0 */
	ARRAY(struct tally_time) totals; /* of the values that occur */
};

static struct time_window whole_grid(const struct picture *picture)
{
	return (struct time_window){picture->grid.edges[0], picture->grid.edges[picture->grid.count]};
}

static void add_reading(void *context, const struct view_interval *reading)
{
	struct picture *picture = context;
	if (!pyramid_is_early(picture->plan.pyramid->index, picture->part->tile, reading))
		tally_add_reading(picture->tally, reading, 1);
}

static bool shows_messages(const struct picture *picture)
{
	return picture->plan.request->has_messages && picture->plan.request->view.kind != VIEW_STACK;
}

static void add_message(struct picture *picture, const struct sampled_message *message)
{
	const struct picture_request *request = picture->plan.request;
	if (message->received >= request->window.from && message->sent < request->window.to &&
	    MAX(message->sender, message->receiver) >= request->rows.first &&
	    MIN(message->sender, message->receiver) < request->rows.first + request->rows.count)
		message_sample_add(&picture->messages, message);
}

static void take_message(void *picture, const struct trace_record *record)
{
	struct sampled_message message = sampled_message_of(record);
	add_message(picture, &message);
}

static void take_messages(void *picture, const struct trace_record *records, size_t count)
{
	for (const struct trace_record *record = records; record < records + count; record++)
		take_message(picture, record);
}

static void add_records(struct picture *picture, const struct plan_part *part)
{
	const struct trace_index *index = picture->plan.pyramid->index;
	if (picture->plan.request->configured) {
		index_read(index, part->first, part->last, picture->plan.request->window.to, ONLY_MESSAGES,
		           take_messages, picture);
		return;
	}
	struct lane_range lanes = picture->plan.lanes;
	struct view_options options = picture->plan.request->view;
	options.visit = options.kind == VIEW_COUNTER ? add_reading : tally_add;
	options.context = options.kind == VIEW_COUNTER ? (void *)picture : picture->tally;
	picture->part = part;
	struct time_window clip = {MAX(whole_grid(picture).from, index_time(index, part->first)),
	                           MIN(whole_grid(picture).to, index_time(index, part->last))};
	tally_clip(picture->tally, clip);

	g_autoptr(Model) model = model_new(index->trace);
	const struct view *view = view_attach(model, options);
	if (shows_messages(picture))
		model_add_visitor(model, (struct model_visitor){picture, .message = take_message});
	struct row_reader reader = {index, model, .rows = {lanes.first << lanes.shift, lanes.count << lanes.shift}};
	if (options.kind == VIEW_STACK)
		reader.rows = (struct row_range){options.row, 1};
	row_reader_start(&reader, part->first);
	row_reader_read(&reader, part->last, options.kind == VIEW_COUNTER ? UINT64_MAX : clip.to);
	view_peek(view, clip.to);
}

/* Each of the next functions returns false if the index is damaged. */

static bool add_tile_messages(struct picture *picture, const struct pyramid_tile *tile)
{
	g_autoptr(GBytes) messages = index_blob(picture->plan.pyramid->index, tile->messages, false);
	if (!messages)
		return false;
	message_sample_thin(&picture->messages, (unsigned)tile->message_halvings);
	BYTES_EACH (struct sampled_message, message, messages)
		add_message(picture, message);
	return true;
}

static bool add_part(struct picture *picture, const struct plan_part *part)
{
	const struct picture_plan *plan = &picture->plan;
	g_autoptr(GBytes) readings = index_blob(plan->pyramid->index, part->tile->early_readings, false);
	if (!readings)
		return false;
	tally_clip(picture->tally, whole_grid(picture));
	BYTES_EACH (struct view_interval, reading, readings)
		tally_add_reading(picture->tally, reading, 1);
	if (part->source == FROM_RECORDS)
		add_records(picture, part);
	if (part->source != FROM_TILE)
		return true;
	if (plan->request->configured)
		return add_tile_messages(picture, part->tile);

	g_autoptr(GBytes) tally = index_blob(plan->pyramid->index, part->tile->tallies[plan->view], false);
	if (tally)
		tally_add_packed(picture->tally, tally, plan->pyramid->shape.lanes);
	return tally && (!shows_messages(picture) || add_tile_messages(picture, part->tile));
}

/* Adds the messages that were sent before a checkpoint and are still in flight. A leaf's sample serves if it is no thinner
 * than the picture's. Else those segments are read that have such a message. */
static bool add_earlier_messages(struct picture *picture, uint32_t checkpoint)
{
	const struct pyramid *pyramid = picture->plan.pyramid;
	const struct picture_request *request = picture->plan.request;
	const struct pyramid_tile *leaf = pyramid->tiles.items;
	uint64_t cost = picture->plan.cost;
	for (uint32_t first = 0, last; first < checkpoint; first = last) {
		last = first + 1;
		if (pyramid->last_receives.items[first] < request->window.from)
			continue;
		while (leaf->last <= first)
			leaf++;
		if (leaf->is_stored && leaf->last <= checkpoint &&
		    leaf->message_halvings <= picture->messages.halvings) {
			if (!add_tile_messages(picture, leaf))
				return false;
			last = leaf->last;
			continue;
		}
		/* All of a leaf's segments are read in one go, so that its sample never adds to them. */
		for (uint32_t segment = first; segment < MIN(leaf->last, checkpoint); segment++)
			last = pyramid->last_receives.items[segment] >= request->window.from ? segment + 1 : last;
		cost += plan_cost(pyramid->index, first, last);
		if (request->is_quick && cost > 2 * (uint64_t)QUICK_STEPS * index_step())
			picture->is_final = false;
		else
			index_read(pyramid->index, first, last, UINT64_MAX, ONLY_MESSAGES, take_messages, picture);
	}
	return true;
}

static bool draw(struct picture *picture)
{
	const struct picture_plan *plan = &picture->plan;
	ARRAY_EACH (part, plan->parts)
		if (!add_part(picture, part))
			return false;
	if (plan->request->configured) {
		tally_clip(picture->tally, whole_grid(picture));
		picture->unit = cfg_view_draw(plan->request->configured, picture->tally, &picture->grid, plan->lanes);
	}
	tally_settle(picture->tally);
	size_t first = plan->parts.count ? plan->parts.items->first : plan->pyramid->index->checkpoints.count - 1;
	return !shows_messages(picture) || add_earlier_messages(picture, (uint32_t)first);
}

static uint32_t number_value(struct picture *picture, uint32_t value)
{
	if (!picture->numbers[value]) {
		*ARRAY_APPEND(picture->totals) = (struct tally_time){value, 0};
		picture->numbers[value] = (uint32_t)picture->totals.count;
	}
	return picture->numbers[value] - 1;
}

static void put_cell(void *context, uint32_t columns, bool begins, const struct tally_time *times, size_t count)
{
	struct picture *picture = context;
	struct bytes *cells = &picture->cells;
	ARRAY_RESERVE(&trace_allocator, *cells, cells->count + 2 * (1 + count) * VARINT_ROOM);
	char *out = varint_put(varint_put(cells->items + cells->count, 2 * columns + begins), count);
	for (const struct tally_time *time = times; time < times + count; time++) {
		uint32_t number = number_value(picture, time->value);
		picture->totals.items[number].time += time->time;
		out = varint_put(varint_put(out, number), time->time);
	}
	cells->count = (size_t)(out - cells->items);
}

static void write_values(const struct picture *picture, struct json *json)
{
	static const char *const reserved[TALLY_FIRST_VALUE] = {"Other values", "Counted", "Increase", "Decrease"};
	const struct pyramid *pyramid = picture->plan.pyramid;
	json_begin(json, "values", '[');
	ARRAY_EACH (total, picture->totals) {
		const struct map_key *key = map_at(&pyramid->values, total->value);
		bool is_reserved = total->value < TALLY_FIRST_VALUE;
		const struct cfg_view *configured = picture->plan.request->configured;
		g_autofree char *label =
			is_reserved  ? g_strdup(reserved[total->value])
			: configured ? cfg_view_label(configured, (double)(int64_t)key->minor)
				     : view_value_label(pyramid->index->trace, picture->plan.request->view.kind,
		                                        (uint32_t)key->major, (int64_t)key->minor);
		json_begin(json, NULL, '{');
		json_count(json, "type", is_reserved ? 0 : key->major);
		json_integer(json, "number", is_reserved ? -1 : (int64_t)key->minor);
		json_text(json, "label", label);
		json_count(json, "time", total->time);
		json_end(json, '}');
	}
	json_end(json, ']');
}

static void write_picture(const struct picture *picture, FILE *file)
{
	struct json json = {.file = file};
	struct lane_range lanes = picture->plan.lanes;
	json_begin(&json, NULL, '{');
	json_begin(&json, "edges", '[');
	for (uint32_t i = 0; i <= picture->grid.count; i++)
		json_count(&json, NULL, picture->grid.edges[i]);
	json_end(&json, ']');
	json_count(&json, "firstRow", lanes.first << lanes.shift);
	json_count(&json, "rowsPerLane", 1U << lanes.shift);
	json_count(&json, "lanes", lanes.count);
	json_bool(&json, "isFinal", picture->is_final);
	write_values(picture, &json);

	json_begin(&json, "messages", '[');
	ARRAY_EACH (message, picture->messages.messages) {
		const int64_t numbers[] = {(int64_t)message->sent, (int64_t)message->received,
		                           message->sender,        message->receiver,
		                           message->size,          message->tag};
		for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
			json_integer(&json, NULL, numbers[i]);
	}
	json_end(&json, ']');
	char number[G_ASCII_DTOSTR_BUF_SIZE];
	fputs(g_ascii_dtostr(number, sizeof number, 1 / (double)(UINT64_C(1) << picture->messages.halvings)),
	      json_value(&json, "messageShare"));
	fputs(g_ascii_dtostr(number, sizeof number, picture->unit), json_value(&json, "unit"));
	json_end(&json, '}');
	fputc('\n', file);
	if (picture->cells.count)
		fwrite(picture->cells.items, 1, picture->cells.count, file);
}

void picture_write_none(const struct picture_request *request, FILE *file)
{
	struct picture *picture = g_new0(struct picture, 1);
	picture->grid.count = 1;
	picture->grid.edges[0] = request->window.from;
	picture->grid.edges[1] = request->window.to;
	write_picture(picture, file);
	g_free(picture);
}

static enum view_kind tallied_kind(const struct picture_request *request)
{
	const struct cfg_view *configured = request->configured;
	return !configured ? request->view.kind : configured->has_amounts ? VIEW_COUNTER : VIEW_TYPE;
}

static bool draw_and_write(struct pyramid *pyramid, const struct picture_plan *plan, FILE *file)
{
	struct picture *picture = g_new0(struct picture, 1);
	picture->plan = *plan;
	picture->unit = 1;
	picture->messages.most = MOST_MESSAGES;
	picture->is_final = !plan->is_coarse;
	plan_grid(plan, &picture->grid);
	picture->tally = tally_new(&picture->grid, &pyramid->values, plan->lanes, tallied_kind(plan->request));
	bool is_drawn = draw(picture);
	if (is_drawn) {
		picture->numbers = g_new0(uint32_t, pyramid->values.count);
		for (uint32_t value = TALLY_COUNTED;
		     tallied_kind(plan->request) == VIEW_COUNTER && value <= TALLY_DECREASE; value++)
			number_value(picture, value);
		for (uint32_t lane = 0; lane < plan->lanes.count; lane++)
			tally_read(picture->tally, lane, put_cell, picture);
		write_picture(picture, file);
	}
	tally_free(picture->tally);
	g_free(picture->messages.messages.items);
	g_free(picture->cells.items);
	g_free(picture->numbers);
	g_free(picture->totals.items);
	g_free(picture);
	return is_drawn;
}

void picture_write(struct pyramid *pyramid, const struct picture_request *request, FILE *file)
{
	struct picture_plan plan = plan_make(pyramid, request, false);
	uint64_t most_cost = request->is_quick ? QUICK_STEPS * index_step() : UINT64_MAX;
	if (plan.cost > most_cost) {
		g_free(plan.parts.items);
		plan = plan_make(pyramid, request, true);
	}
	if (plan.cost > most_cost) {
		picture_write_none(request, file);
	} else if (!draw_and_write(pyramid, &plan, file)) {
		struct trace_index *index = pyramid->index;
		pyramid_clear(pyramid);
		pyramid_start_empty(pyramid, index);
		picture_write(pyramid, request, file);
	}
	g_free(plan.parts.items);
}
