#include "analyzer/viewer/pyramid_builder.h"

#include "analyzer/read/append.h"
#include "analyzer/viewer/message_sample.h"
#include "tools-common/both.h"

/* A tile has between half of TILE_CELLS and all of them, unless it must have fewer to fit. */
enum { TILE_CELLS = 512, LEAST_TILE_CELLS = 16, TILE_MESSAGES = 256, LEAST_LEAF_STEPS = 8, MOST_ROOTS = 8 };
enum { USUAL_CELL_BYTES = 10 }; /* of one lane of one view */

/* What the leaves may take of the index's allowance. The rest is for the higher levels. */
#define LEAF_SHARE 0.85

struct tallied_view {
	const struct view *view;
	struct tally *tally;
	struct bytes packed;
};

struct pyramid_builder {
	struct pyramid pyramid;
	double share;
	uint64_t leaf_bytes; /* what the last leaf would have taken in full, or a guess at the first one's */
	uint64_t last_receive;

	/* The tile that is being made. */
	struct pyramid_tile tile;
	struct time_window times; /* of the tile's start and the grid's end */
	struct tallied_view views[PYRAMID_MAX_VIEWS];
	struct message_sample messages;
	ARRAY(struct view_interval) early_readings;
	struct time_grid grid;
};

#define EACH_VIEW(view, builder)                           \
	for (struct tallied_view *view = (builder)->views; \
	     view < (builder)->views + (builder)->pyramid.shape.view_count; view++)

static uint32_t cell_shift_for(uint64_t length)
{
	return length > TILE_CELLS ? g_bit_storage((length - 1) / TILE_CELLS) : 0;
}

/* The grid has room to spare, since a leaf's end is not known before it comes. */
static void set_grid(struct pyramid_builder *builder, uint32_t shift)
{
	struct time_grid *grid = &builder->grid;
	EACH_VIEW (view, builder)
		tally_settle(view->tally);
	builder->tile.cell_shift = shift;
	grid->count = 2 * TILE_CELLS;
	grid->edges[0] = builder->times.from;
	for (uint32_t i = 1; i <= grid->count; i++)
		grid->edges[i] = ((builder->times.from >> shift) + i) << shift;
	builder->times.to = grid->edges[grid->count];
	time_grid_prepare(grid);
	EACH_VIEW (view, builder)
		tally_clip(view->tally, builder->times);
}

static void start_tile(struct pyramid_builder *builder, uint32_t checkpoint, uint32_t shift)
{
	EACH_VIEW (view, builder)
		tally_reset(view->tally);
	builder->tile = (struct pyramid_tile){.first = checkpoint, .earliest_reading = UINT64_MAX};
	builder->times.from = index_time(builder->pyramid.index, checkpoint);
	builder->messages.messages.count = builder->early_readings.count = builder->messages.halvings = 0;
	set_grid(builder, shift);
}

static void advance(void *context, uint64_t time)
{
	struct pyramid_builder *builder = context;
	if (time >= builder->times.to)
		set_grid(builder, cell_shift_for(time - builder->times.from));
}

static void add_reading(void *context, const struct view_interval *reading)
{
	struct pyramid_builder *builder = context;
	struct lane_range lanes = builder->pyramid.shape.lanes;
	if (!pyramid_is_early(builder->pyramid.index, &builder->tile, reading)) {
		tally_add_reading(builder->views->tally, reading, 1);
	} else if (lane_of_row(lanes, reading->row) < lanes.count) {
		*ARRAY_APPEND(builder->early_readings) = *reading;
		builder->tile.earliest_reading = MIN(builder->tile.earliest_reading, reading->begin);
	}
}

static void add_message(void *context, const struct trace_record *record)
{
	struct pyramid_builder *builder = context;
	struct sampled_message message = sampled_message_of(record);
	builder->last_receive = MAX(builder->last_receive, message.received);
	message_sample_add(&builder->messages, &message);
}

/* How many more bytes the index may take, at a checkpoint. */
static uint64_t room_at(const struct pyramid_builder *builder, size_t checkpoint, double part)
{
	const struct trace_index *index = builder->pyramid.index;
	uint64_t allowed = index_allowance(index->checkpoints.items[checkpoint].place.offset, part * builder->share);
	return allowed - MIN(allowed, index->file.size);
}

static void pack_view(void *views, unsigned index)
{
	struct tallied_view *view = (struct tallied_view *)views + index;
	view->packed.count = 0;
	tally_pack(view->tally, &view->packed);
}

/* Stores the tile, with longer cells if it would take more than `room`. Returns what it would have taken in full. */
static uint64_t store_tile(struct pyramid_builder *builder, uint32_t last, uint64_t room)
{
	struct pyramid_tile *tile = &builder->tile;
	struct blob_file *file = &builder->pyramid.index->file;
	uint64_t length = index_time(builder->pyramid.index, last) - builder->times.from, full_size = 0;
	size_t message_bytes = builder->messages.messages.count * sizeof *builder->messages.messages.items;
	uint32_t shift = MAX(tile->cell_shift, cell_shift_for(length));
	size_t tally_bytes;
	do {
		set_grid(builder, shift); /* it settles the tallies, which then only read what they share */
		run_each(pack_view, builder->views, builder->pyramid.shape.view_count, true);
		tally_bytes = 0;
		EACH_VIEW (view, builder)
			tally_bytes += view->packed.count;
		full_size = MAX(full_size, tally_bytes + message_bytes);
		tile->is_stored = tally_bytes + message_bytes <= room;
	} while (!tile->is_stored && length >> ++shift >= LEAST_TILE_CELLS);

	EACH_VIEW (view, builder)
		if (tile->is_stored && tally_bytes)
			tile->tallies[view - builder->views] =
				blob_append(file, view->packed.items, view->packed.count);
	if (tile->is_stored)
		tile->messages = blob_append(file, builder->messages.messages.items, message_bytes);
	tile->early_readings = blob_append(file, builder->early_readings.items,
	                                   builder->early_readings.count * sizeof *builder->early_readings.items);
	tile->message_halvings = builder->messages.halvings;
	tile->last = last;
	return full_size;
}

static void end_segment(struct pyramid_builder *builder)
{
	*ARRAY_APPEND(builder->pyramid.last_receives) = builder->last_receive;
	builder->last_receive = 0;
}

static void end_leaf(struct pyramid_builder *builder, uint32_t last)
{
	uint64_t time = index_time(builder->pyramid.index, last);
	advance(builder, time);
	EACH_VIEW (view, builder) {
		tally_clip(view->tally, (struct time_window){builder->times.from, time});
		view_peek(view->view, time);
	}
	builder->leaf_bytes = store_tile(builder, last, room_at(builder, last, 1));
	*ARRAY_APPEND(builder->pyramid.tiles) = builder->tile;
	start_tile(builder, last, cell_shift_for(time - builder->times.from));
}

static void take_checkpoint(void *context)
{
	struct pyramid_builder *builder = context;
	const struct trace_index *index = builder->pyramid.index;
	uint32_t last = (uint32_t)index->checkpoints.count - 1;
	uint64_t text =
		index->checkpoints.items[last].place.text - index->checkpoints.items[builder->tile.first].place.text;
	end_segment(builder);
	if (text >= LEAST_LEAF_STEPS * index_step() && room_at(builder, last, LEAF_SHARE) >= builder->leaf_bytes)
		end_leaf(builder, last);
}

/* False if the child cannot be read. */
static bool add_child(struct pyramid_builder *builder, const struct pyramid_tile *child)
{
	const struct trace_index *index = builder->pyramid.index;
	g_autoptr(GBytes) readings = index_blob(index, child->early_readings, false);
	g_autoptr(GBytes) messages = index_blob(index, child->messages, false);
	if (!child->is_stored || !readings || !messages)
		return false;
	EACH_VIEW (view, builder) {
		g_autoptr(GBytes) tally = index_blob(index, child->tallies[view - builder->views], false);
		if (!tally)
			return false;
		tally_add_packed(view->tally, tally, builder->pyramid.shape.lanes);
	}
	BYTES_EACH (struct view_interval, reading, readings)
		add_reading(builder, reading);
	message_sample_thin(&builder->messages, (unsigned)child->message_halvings);
	BYTES_EACH (struct sampled_message, message, messages)
		message_sample_add(&builder->messages, message);
	return true;
}

static void add_parent(struct pyramid_builder *builder, uint32_t first_child, uint32_t count)
{
	struct pyramid *pyramid = &builder->pyramid;
	const struct pyramid_tile *children = &pyramid->tiles.items[first_child];
	uint32_t last = children[count - 1].last;
	uint32_t shift = cell_shift_for(index_time(pyramid->index, last) - index_time(pyramid->index, children->first));
	for (uint32_t i = 0; i < count; i++)
		shift = MAX(shift, children[i].cell_shift);
	start_tile(builder, children->first, shift);
	bool is_whole = true;
	for (uint32_t i = 0; i < count && is_whole; i++)
		is_whole = add_child(builder, &children[i]);
	if (is_whole)
		store_tile(builder, last, room_at(builder, pyramid->index->checkpoints.count - 1, 1));
	builder->tile.last = last;
	builder->tile.first_child = first_child;
	builder->tile.child_count = count;
	*ARRAY_APPEND(pyramid->tiles) = builder->tile;
}

static struct blob finish(void *context)
{
	struct pyramid_builder *builder = context;
	struct pyramid *pyramid = &builder->pyramid;
	end_segment(builder);
	end_leaf(builder, (uint32_t)pyramid->index->checkpoints.count - 1);
	for (uint32_t end; (end = (uint32_t)pyramid->tiles.count) - pyramid->first_root > MOST_ROOTS;
	     pyramid->first_root = end) {
		blob_flush(&pyramid->index->file);
		for (uint32_t first = (uint32_t)pyramid->first_root; first < end; first += PYRAMID_FAN_OUT)
			add_parent(builder, first, MIN(PYRAMID_FAN_OUT, end - first));
	}
	return pyramid_save(pyramid);
}

static void attach(void *context, struct trace_index *index, struct model *model)
{
	struct pyramid_builder *builder = context;
	struct pyramid_shape shape = builder->pyramid.shape;
	pyramid_clear(&builder->pyramid);
	builder->pyramid = (struct pyramid){index, shape, .values = tally_values()};
	builder->leaf_bytes = (uint64_t)shape.lanes.count * MIN(shape.view_count, 2) * TILE_CELLS * USUAL_CELL_BYTES;
	builder->last_receive = 0;
	for (uint32_t i = 0; i < shape.view_count; i++) {
		struct tallied_view *view = &builder->views[i];
		g_clear_pointer(&view->tally, tally_free);
		view->tally = tally_new(&builder->grid, &builder->pyramid.values, shape.lanes, shape.views[i].kind);
		struct view_options options = {shape.views[i].kind, shape.views[i].type, tally_add, view->tally,
		                               shape.views[i].row};
		if (options.kind == VIEW_COUNTER)
			options.visit = add_reading, options.context = builder;
		view->view = view_attach(model, options);
	}
	model_add_visitor(model, (struct model_visitor){builder, .message = add_message});
	start_tile(builder, 0, 0);
}

struct index_extension pyramid_builder_new(const struct pyramid_shape *shape, double share)
{
	struct pyramid_builder *builder = g_new0(struct pyramid_builder, 1);
	builder->pyramid.shape = *shape;
	builder->share = share;
	builder->messages.most = TILE_MESSAGES;
	return (struct index_extension){builder, attach, advance, take_checkpoint, finish};
}

void pyramid_builder_free(struct index_extension *extension)
{
	struct pyramid_builder *builder = extension->context;
	EACH_VIEW (view, builder) {
		g_clear_pointer(&view->tally, tally_free);
		g_free(view->packed.items);
	}
	pyramid_clear(&builder->pyramid);
	g_free(builder->messages.messages.items);
	g_free(builder->early_readings.items);
	g_free(builder);
}
