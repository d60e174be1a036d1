#include "analyzer/viewer/plan.h"

#include "analyzer/read/append.h"

/* A window of so few steps is read from its records, so that its edges are the very ones that were asked for. */
enum { SHORT_WINDOW_STEPS = 8 };

/* How much longer compressed text takes: on all threads from our own members, and else on one. */
enum { MEMBERS_SLOWNESS = 2, STREAM_SLOWNESS = 8 };

/* So many rows do not fit in a core's cache. */
enum { MANY_ROWS = 4096, MANY_ROWS_SLOWNESS = 2 };

uint64_t plan_cost(const struct trace_index *index, size_t first, size_t last)
{
	const struct index_checkpoint *checkpoints = index->checkpoints.items;
	const struct file_place *end = &checkpoints[index->checkpoints.count - 1].place;
	uint64_t slowness = end->offset >= end->text                                    ? 1
	                    : checkpoints[index->checkpoints.count / 2].place.in_member ? STREAM_SLOWNESS
	                                                                                : MEMBERS_SLOWNESS;
	return slowness * (checkpoints[last].place.text - checkpoints[first].place.text);
}

static void add_part(struct picture_plan *plan, struct plan_part part)
{
	*ARRAY_APPEND(plan->parts) = part;
}

/* A counter's leaf is read by itself and from its start, since its early readings are those of that start. */
static void add_records(struct picture_plan *plan, const struct pyramid_tile *leaf)
{
	const struct trace_index *index = plan->pyramid->index;
	struct time_window window = plan->request->window;
	struct plan_part part = {leaf, FROM_RECORDS, leaf->first, leaf->last};
	if (plan->request->view.kind != VIEW_COUNTER) {
		part.first = MAX(part.first, (uint32_t)index_before(index, window.from));
		part.last = MIN(part.last, (uint32_t)index_after(index, window.to));
	}
	plan->cost += plan_cost(index, part.first, part.last) *
	              (plan->request->rows.count > MANY_ROWS ? MANY_ROWS_SLOWNESS : 1);
	struct plan_part *previous = plan->parts.count ? &plan->parts.items[plan->parts.count - 1] : NULL;
	if (previous && previous->source == FROM_RECORDS && plan->request->view.kind != VIEW_COUNTER)
		previous->last = part.last;
	else
		add_part(plan, part);
}

static void add_tile(struct picture_plan *plan, const struct pyramid_tile *tile, bool may_be_coarse)
{
	const struct picture_request *request = plan->request;
	const struct trace_index *index = plan->pyramid->index;
	if (index_time(index, tile->last) <= request->window.from)
		return;
	bool is_later = index_time(index, tile->first) >= request->window.to;
	bool is_usable = tile->is_stored && plan->view >= 0;
	bool is_fine = (request->window.to - request->window.from) / request->columns >> tile->cell_shift;
	if (is_later && (tile->is_stored || !tile->child_count)) {
		if (tile->earliest_reading < request->window.to)
			add_part(plan, (struct plan_part){tile, FROM_EARLY_READINGS, tile->first, tile->last});
	} else if (is_usable && (is_fine || (may_be_coarse && !tile->child_count))) {
		add_part(plan, (struct plan_part){tile, FROM_TILE, tile->first, tile->last});
		plan->is_coarse |= !is_fine;
	} else if (tile->child_count) {
		for (uint32_t i = 0; i < tile->child_count; i++)
			add_tile(plan, &plan->pyramid->tiles.items[tile->first_child + i], may_be_coarse);
	} else {
		add_records(plan, tile);
	}
}

struct picture_plan plan_make(const struct pyramid *pyramid, const struct picture_request *request, bool may_be_coarse)
{
	const struct trace_index *index = pyramid->index;
	struct picture_plan plan = {pyramid, request, pyramid_find_view(&pyramid->shape, &request->view),
	                            .lanes = lanes_for_rows(request->rows, request->most_lanes)};
	if (request->configured && !request->has_messages)
		return plan;
	uint32_t shift = pyramid->shape.lanes.shift;
	if (plan.view >= 0 && shift > plan.lanes.shift && may_be_coarse) {
		plan.lanes = lanes_of_shift(request->rows, shift);
		plan.is_coarse = true;
	}
	bool is_short = plan_cost(index, index_before(index, request->window.from),
	                          index_after(index, request->window.to)) <= SHORT_WINDOW_STEPS * index_step();
	if (shift > plan.lanes.shift || is_short)
		plan.view = -1;
	for (size_t root = pyramid->first_root; root < pyramid->tiles.count; root++)
		add_tile(&plan, &pyramid->tiles.items[root], may_be_coarse);
	return plan;
}

void plan_grid(const struct picture_plan *plan, struct time_grid *grid)
{
	const struct trace_index *index = plan->pyramid->index;
	const struct plan_part *part = plan->parts.items, *end = part + plan->parts.count;
	uint64_t from = plan->request->window.from, length = plan->request->window.to - from,
		 columns = plan->request->columns;
	uint32_t count = 0;
	for (uint64_t i = 0; i <= columns; i++) {
		uint64_t edge = from + length / columns * i + length % columns * i / columns;
		while (part < end && index_time(index, part->last) <= edge)
			part++;
		if (!plan->request->configured && part < end && part->source == FROM_TILE &&
		    edge > index_time(index, part->first)) {
			/* The outer edges move outwards, so that the whole window is covered. */
			uint64_t cell = UINT64_C(1) << part->tile->cell_shift;
			edge = (edge + (i == columns ? cell - 1 : i ? cell / 2 : 0)) & ~(cell - 1);
			edge = CLAMP(edge, index_time(index, part->first), index_time(index, part->last));
		}
		if (!count || edge > grid->edges[count - 1])
			grid->edges[count++] = edge;
	}
	grid->count = count - 1;
	time_grid_prepare(grid);
}
