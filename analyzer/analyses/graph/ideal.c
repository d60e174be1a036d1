#include "analyzer/analyses/graph/ideal.h"

#include <math.h>

enum { MAX_QUEUED = 1 << 19, NONE = 0 };

#define CYCLE "its ranks would wait for each other in a cycle on an ideal network"
#define TOO_FAR_AHEAD "some rank runs over 500,000 calls ahead of a call that it would wait for on an ideal network"

/* One use of a point's number. */
struct ideal_point {
	double time;
	uint64_t age;
	uint32_t references, queued_arrivals;
	uint32_t first_waiter; /* a row plus 1; of a free point, the next free one */
	bool is_closed, was_forced;
};

/* A row's arrival at a point, or its wait for one. Queued steps form a list for each row. */
struct ideal_step {
	double outside;
	float transit; /* negative for an arrival */
	uint32_t point, next;
};

struct ideal_row {
	double waited, outside; /* its clock is the sum */
	uint32_t first, last;   /* of its queue, whose first step waits */
	uint32_t next_waiter;
};

struct ideal {
	const struct graph *graph;
	double eager_limit, latency, ns_per_byte;
	struct ideal_row *rows;
	uint32_t *current; /* by the point's number */
	ARRAY(struct ideal_point) points;
	ARRAY(struct ideal_step) steps;
	ARRAY(uint32_t) woken;
	uint32_t free_point, free_step, queued;
	uint64_t age;
	const char *withheld;
};

struct ideal *ideal_new(const struct graph *graph, double eager_limit, double latency, double ns_per_byte)
{
	struct ideal *ideal = g_new(struct ideal, 1);
	*ideal = (struct ideal){graph,
	                        eager_limit,
	                        latency,
	                        ns_per_byte,
	                        .rows = g_new0(struct ideal_row, graph->trace->row_count),
	                        .current = g_new0(uint32_t, graph->points)};
	*GRAPH_ADD(&trace_allocator, ideal->points) = (struct ideal_point){.references = 1, .is_closed = true};
	GRAPH_ADD(&trace_allocator, ideal->steps);
	return ideal;
}

static inline void release(struct ideal *ideal, uint32_t index)
{
	struct ideal_point *point = &ideal->points.items[index];
	if (index && !--point->references) {
		point->first_waiter = ideal->free_point;
		ideal->free_point = index;
	}
}

static inline void open_point(struct ideal *ideal, uint32_t *current)
{
	release(ideal, *current);
	if ((*current = ideal->free_point))
		ideal->free_point = ideal->points.items[*current].first_waiter;
	else
		*current = (uint32_t)(GRAPH_ADD(&trace_allocator, ideal->points) - ideal->points.items);
	ideal->points.items[*current] = (struct ideal_point){.age = ideal->age++, .references = 1};
}

static inline void wake_waiters(struct ideal *ideal, struct ideal_point *point)
{
	if (!point->is_closed || point->queued_arrivals)
		return;
	for (; point->first_waiter; point->first_waiter = ideal->rows[point->first_waiter - 1].next_waiter)
		*GRAPH_ADD(&trace_allocator, ideal->woken) = point->first_waiter - 1;
}

/* False if the row has to wait. */
static inline bool run_step(struct ideal *ideal, uint32_t index, const struct ideal_step *step)
{
	struct ideal_row *row = &ideal->rows[index];
	struct ideal_point *point = &ideal->points.items[step->point];
	if (step->transit < 0) {
		if (point->was_forced && step->outside + row->waited > point->time)
			ideal->withheld = TOO_FAR_AHEAD;
		point->time = MAX(point->time, step->outside + row->waited);
		point->queued_arrivals--;
		wake_waiters(ideal, point);
	} else if (point->is_closed && !point->queued_arrivals) {
		row->waited = MAX(row->waited, point->time + step->transit - step->outside);
	} else {
		row->next_waiter = point->first_waiter;
		point->first_waiter = index + 1;
		return false;
	}
	return true;
}

static void run_woken(struct ideal *ideal)
{
	while (ideal->woken.count) {
		uint32_t index = ideal->woken.items[--ideal->woken.count];
		struct ideal_row *row = &ideal->rows[index];
		for (uint32_t done; (done = row->first) && run_step(ideal, index, &ideal->steps.items[done]);) {
			struct ideal_step *step = &ideal->steps.items[done];
			release(ideal, step->point);
			row->first = step->next;
			step->next = ideal->free_step;
			ideal->free_step = done;
			ideal->queued--;
		}
	}
}

static void enqueue(struct ideal *ideal, struct ideal_row *row, struct ideal_step step)
{
	uint32_t index = ideal->free_step;
	if (index)
		ideal->free_step = ideal->steps.items[index].next;
	else
		index = (uint32_t)(GRAPH_ADD(&trace_allocator, ideal->steps) - ideal->steps.items);
	ideal->steps.items[index] = step;
	*(row->first ? &ideal->steps.items[row->last].next : &row->first) = index;
	row->last = index;
	ideal->points.items[step.point].references++;
	ideal->queued++;
}

/* Gives up on the oldest point whose arrivals are missing, as they are where a window ends before a receive is posted. */
static void force_oldest(struct ideal *ideal)
{
	struct ideal_point *oldest = NULL;
	for (const struct ideal_row *row = ideal->rows; row < ideal->rows + ideal->graph->trace->row_count; row++) {
		struct ideal_point *point =
			&ideal->points.items[row->first ? ideal->steps.items[row->first].point : NONE];
		if (!point->is_closed && (!oldest || point->age < oldest->age))
			oldest = point;
	}
	if (!oldest) {
		ideal->withheld = CYCLE;
		return;
	}
	oldest->is_closed = true;
	wake_waiters(ideal, oldest);
	run_woken(ideal);
	oldest->was_forced = !oldest->queued_arrivals;
}

void ideal_take(struct ideal *ideal, uint32_t index, double outside, uint64_t op)
{
	enum op_kind kind = op_kind(op);
	uint32_t *current = &ideal->current[op_subject(op)];
	if (ideal->withheld)
		return;
	if (kind == OP_MARK || kind == OP_OPEN)
		open_point(ideal, current);
	if (kind == OP_OPEN ||
	    (kind == OP_EDGE && op_wait_kind(op) == WAIT_LATE_RECEIVER && op_edge_bytes(op) < ideal->eager_limit))
		return;

	struct ideal_step step = {outside, -1, *current, NONE};
	if (kind != OP_EDGE) {
		struct ideal_point *point = &ideal->points.items[*current];
		point->queued_arrivals++;
		point->is_closed |= kind == OP_MARK || op_amount(op) & OP_LAST;
	} else if (op_edge_flags(op) & OP_REMOTE) {
		step.transit = (float)(op_edge_hops(op) * ideal->latency + op_edge_bytes(op) * ideal->ns_per_byte);
	} else {
		step.transit = 0;
	}
	struct ideal_row *row = &ideal->rows[index];
	if (row->first || !run_step(ideal, index, &step))
		enqueue(ideal, row, step);
	if (ideal->woken.count)
		run_woken(ideal);
	while (ideal->queued > MAX_QUEUED && !ideal->withheld)
		force_oldest(ideal);
}

void ideal_end(struct ideal *ideal, uint32_t row, double outside)
{
	ideal->rows[row].outside = outside;
}

struct ideal_run ideal_finish(struct ideal *ideal)
{
	while (ideal->queued && !ideal->withheld)
		force_oldest(ideal);
	const struct trace *trace = ideal->graph->trace;
	double end = 0, outside = 0;
	for (const struct trace_task *task = trace->tasks; task < trace->tasks + trace->task_count; task++) {
		const struct ideal_row *row = &ideal->rows[task->first_row];
		if (trace_row_is_monitor(&trace->rows[task->first_row]))
			continue;
		end = MAX(end, row->outside + row->waited);
		outside = MAX(outside, row->outside);
	}

	struct ideal_run run = {(uint64_t)llround(end), (uint64_t)llround(outside), ideal->withheld};
	g_free(ideal->rows);
	g_free(ideal->current);
	g_free(ideal->points.items);
	g_free(ideal->steps.items);
	g_free(ideal->woken.items);
	g_free(ideal);
	return run;
}

static struct ideal_run replay_measured(const struct graph *graph, double eager_limit)
{
	struct ideal *ideal = ideal_new(graph, eager_limit, 0, 0);
	struct op_page page[1];
	uint32_t row = 0;
	uint64_t blocked = 0;
	for (uint64_t number = 0; ops_read(&graph->ops, number, page); number++) {
		for (const uint64_t *op = page->begin, *end = page->end; op < end; op++) {
			enum op_kind kind = op_kind(*op);
			if (kind == OP_WORK || kind == OP_WAIT) {
				if (graph->places.items[op_subject(*op)].kind != CODE_MPI)
					ideal->rows[row].outside += (double)(int64_t)(op_amount(*op) + blocked);
				blocked = 0;
			} else if (kind == OP_ROW) {
				row ^= op_subject(*op);
			} else if (kind == OP_BLOCKED) {
				blocked += op_blocked_time(*op);
			} else if ((kind == OP_EDGE ? op_edge_flags(*op) : op_amount(*op)) & OP_IDEAL) {
				ideal_take(ideal, row, ideal->rows[row].outside, *op);
			}
		}
	}
	return ideal_finish(ideal);
}

struct ideal_run ideal_find(const struct graph *graph)
{
	struct ideal_run run = replay_measured(graph, IDEAL_EAGER_LIMIT);
	return run.withheld ? replay_measured(graph, IDEAL_SECOND_EAGER_LIMIT) : run;
}
