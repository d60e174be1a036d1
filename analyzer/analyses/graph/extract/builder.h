/* builder.h: turns the rows' time, points and waits into the graph's operations. The other files say what waits for what.
 *
 * A row's work is summed by place, and written only when the row arrives at a point or waits. Time that is neither
 * written nor summed as work is *slack*: the next wait takes it in, as a receive does the polling before it. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_BUILDER_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_BUILDER_H

#include "analyzer/analyses/graph/extract/samples.h"
#include "analyzer/model/model.h"

enum { WORK_KEPT = 8, NO_POINT = 0, NO_TASK = TRACE_MAX_ROWS };

/* A call that need not wait for something is taken to have done so only if it lasted this much longer. */
enum { EVIDENT_WAIT_NS = 10000 };

/* The latest arrival so far. */
struct point {
	uint64_t time;
	uint32_t row;
	uint32_t references; /* of a free point, the next free one */
};

/* An event that belongs to the frame that a row enters or leaves. */
struct frame_link {
	uint32_t type;
	int64_t value;
};

struct built_row {
	const struct model_row *model;
	uint32_t index, task;
	uint64_t written, now; /* how far the row's time has been written, and how far it has been counted */
	uint32_t place;
	bool waits;          /* the place is a call or barrier, whose time is written when it ends */
	uint32_t wait_state; /* the row's last state there */
	struct place_time slack;
	uint64_t unnamed; /* work at place 0, which what follows may yet name */
	uint32_t work_count;
	struct place_time work[WORK_KEPT + 1]; /* the last is for `unnamed` */
	struct pending_samples samples;
	ARRAY(struct frame_link) links;
};

struct builder {
	struct graph *graph;
	const struct trace *trace;
	struct model *model;
	struct place_index places;
	struct samples samples;
	struct built_row *rows;
	ARRAY(struct point) points;
	uint32_t free_point;
	uint64_t *next_op, *page_end;

	/* Of the edges since the last wait, the one that is ready last. */
	struct point ready;
	enum wait_kind ready_kind;
	bool has_edges;
};

void builder_start(struct builder *builder, struct model *model, struct graph *graph);

/* Call when all the rows' time is written. */
void builder_finish(struct builder *builder);

/* Keeps the first reason. */
G_GNUC_PRINTF(2, 3) void builder_withhold(struct builder *builder, const char *format, ...);

void builder_turn_page(struct builder *builder);

static inline void builder_put(struct builder *builder, enum op_kind kind, uint32_t subject, uint64_t amount)
{
	if (G_UNLIKELY(builder->next_op == builder->page_end))
		builder_turn_page(builder);
	*builder->next_op++ = op_make(kind, subject, amount);
}

static inline void builder_write(struct builder *builder, const struct built_row *row, enum op_kind kind,
                                 uint32_t subject, uint64_t amount)
{
	struct op_list *ops = &builder->graph->ops;
	if (row->index != ops->last_row) {
		builder_put(builder, OP_ROW, row->index ^ ops->last_row, 0);
		ops->last_row = row->index;
	}
	builder_put(builder, kind, subject, amount);
}

void builder_count(struct builder *builder, struct built_row *row, uint64_t time);

/* Counts the row's time up to `time`. Call it before any change to the row's place or state. */
static inline void builder_advance(struct builder *builder, struct built_row *row, uint64_t time)
{
	if (time <= row->now)
		return;
	if (row->waits)
		row->wait_state = row->model->state.state;
	else if (row->model->state.state == STATE_RUNNING && row->model->state.end >= time && !row->place)
		row->unnamed += time - row->now;
	else
		builder_count(builder, row, time);
	row->now = time;
}

/* Writes the work that the row has summed by place. */
void builder_write_work(struct builder *builder, struct built_row *row);

static inline void builder_add_work(struct builder *builder, struct built_row *row, struct place_time work)
{
	if (!work.place) {
		row->unnamed += work.time;
		return;
	}
	for (struct place_time *kept = row->work; kept < row->work + row->work_count; kept++)
		if (kept->place == work.place) {
			kept->time += work.time;
			return;
		}
	if (row->work_count == WORK_KEPT)
		builder_write_work(builder, row);
	row->work[row->work_count++] = work;
}

void builder_add_sample(struct builder *builder, struct built_row *row, struct place_sample sample);

/* Counts the slack as work, so that no wait takes it in. */
static inline void builder_end_slack(struct builder *builder, struct built_row *row)
{
	if (row->slack.time)
		builder_add_work(builder, row, row->slack);
	row->slack.time = 0;
}

uint32_t builder_place_before(struct builder *builder, uint32_t next_place);

/* Names the row's work outside all regions by the code that follows it. */
static inline void builder_name_work(struct builder *builder, struct built_row *row, uint32_t next_place)
{
	struct place_time work = {builder->graph->places.items[next_place].before, row->unnamed};
	if (!work.time)
		return;
	row->unnamed = 0;
	work.place = G_LIKELY(work.place) ? work.place : builder_place_before(builder, next_place);
	ARRAY_EACH (sample, row->samples.list)
		sample->around = sample->around ? sample->around : work.place;
	builder_add_work(builder, row, work);
}

/* Names the work that the row has done in a parallel region, and in nothing within it, by the barrier that follows. */
void builder_name_team_work(struct builder *builder, struct built_row *row, struct graph_code barrier);

/* Writes the row's work. If the row waits, `written` is then the start of the wait. */
static inline void builder_flush(struct builder *builder, struct built_row *row)
{
	if (row->unnamed)
		row->work[row->work_count++] = (struct place_time){0, row->unnamed};
	row->unnamed = 0;
	if (row->work_count)
		builder_write_work(builder, row);
}

/* Each new point has one reference. They return NO_POINT if there are too many; that is a valid point to pass on. */
uint32_t builder_mark(struct builder *builder, struct built_row *row, unsigned flags);
uint32_t builder_open(struct builder *builder, struct built_row *row, unsigned flags);

/* A row that waits arrives at the start of its wait, here and in builder_mark. */
void builder_arrive(struct builder *builder, struct built_row *row, uint32_t point, unsigned flags);

/* The place in the program of the operation that was written last. */
static inline uint64_t builder_position(const struct builder *builder)
{
	return builder->graph->ops.count - (uint64_t)(builder->page_end - builder->next_op) - 1;
}

/* Gives OP_LAST to the arrival at this position. */
void builder_make_last(struct builder *builder, uint64_t position);

static inline uint32_t builder_hold(struct builder *builder, uint32_t point)
{
	builder->points.items[point].references++;
	return point;
}

static inline void builder_release(struct builder *builder, uint32_t index)
{
	struct point *point = &builder->points.items[index];
	if (index && !--point->references) {
		point->references = builder->free_point;
		builder->free_point = index;
	}
}

/* Releases the point that `holder` had. */
static inline void builder_replace(struct builder *builder, uint32_t *holder, uint32_t point)
{
	builder_release(builder, *holder);
	*holder = point;
}

static inline uint64_t builder_time(const struct builder *builder, uint32_t point)
{
	return builder->points.items[point].time;
}

/* When the row's wait could have ended, by its edges so far. The row must have been flushed. */
static inline uint64_t builder_ready(const struct builder *builder, const struct built_row *row)
{
	return MAX(row->written, builder->ready.time);
}

/* Whether the row's wait, which ends now, evidently lasted because of something that happened at `time`. */
bool builder_explains(const struct builder *builder, const struct built_row *row, uint64_t time, uint64_t bytes);

/* Adds an edge, made by op_edge, to the row's wait. No other row may get an edge until builder_end_wait. */
void builder_add_edge(struct builder *builder, struct built_row *row, uint32_t point, uint64_t edge);

static inline void builder_depend(struct builder *builder, struct built_row *row, uint32_t point, enum wait_kind kind)
{
	builder_add_edge(builder, row, point, op_edge(kind, OP_REAL, 0, 0));
}

/* The row has waited at `place` until `now`, for the edges that it was given; with none, that time is work there. */
void builder_end_wait(struct builder *builder, struct built_row *row, uint32_t place);

/* Ends a wait that has edges at an earlier time, when they are ready. A further wait must follow. */
void builder_end_wait_at(struct builder *builder, struct built_row *row, uint32_t place, uint64_t time);

/* The value of the row's last link of a type, or 0. */
static inline int64_t builder_link(const struct built_row *row, uint32_t type)
{
	for (size_t i = row->links.count; i--;)
		if (row->links.items[i].type == type)
			return row->links.items[i].value;
	return 0;
}

static inline const struct trace_application *builder_application(const struct builder *builder,
                                                                  const struct built_row *row)
{
	return &builder->trace->applications[builder->trace->tasks[row->task].application - 1];
}

/* The task that a link of TYPE_MPI_PEER names, or NO_TASK. */
static inline uint32_t builder_peer(const struct builder *builder, const struct built_row *row, int64_t peer)
{
	const struct trace_application *application = builder_application(builder, row);
	return peer > 0 && peer <= application->tasks ? application->first_task + (uint32_t)peer - 1 : NO_TASK;
}

#endif
