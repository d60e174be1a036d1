#include "analyzer/analyses/graph/path.h"

/* Beyond so many steps, a code's time on further rows goes to row 0. */
enum { MAX_STEPS = 1 << 18 };

struct path_walk {
	const struct graph *graph;
	struct critical_path path;
	uint64_t *times; /* how far back each row has been read */
	uint64_t *task_bits;
	bool *works;
	uint32_t row;   /* where the path is */
	uint64_t until; /* when it leaves that row */
};

static void add_step(struct critical_path *path, uint32_t code, uint32_t row, uint64_t time)
{
	struct path_step *step = map_find(&path->steps, code, row);
	if (!step) {
		row = path->steps.count < MAX_STEPS ? row : 0;
		step = map_get(&path->steps, code, row);
		step->code = code;
		step->row = row;
	}
	step->time += time;
	path->codes[code].time += time;
}

static inline void take_time(struct path_walk *walk, uint32_t row, uint64_t op)
{
	const struct graph_place *place = &walk->graph->places.items[op_subject(op)];
	uint64_t time = op_amount(op);
	struct path_place *sums = &walk->path.places[op_subject(op)];
	if (row == walk->row && walk->times[row] <= walk->until && time) {
		add_step(&walk->path, place->code, row, time);
		sums->time += time;
		if (time > sums->to - sums->from) {
			sums->from = walk->times[row] - time;
			sums->to = walk->times[row];
		}
	}
	sums->tasks |= walk->task_bits[row];
	sums->total += time;
	walk->path.codes[place->code].total += time;
	walk->works[row] |= code_is_own_work(place->kind);
	walk->times[row] -= time;
}

static void find_means(struct path_walk *walk)
{
	const struct graph *graph = walk->graph;
	uint64_t threads = 0, queues = 0;
	for (uint32_t row = 0; row < graph->trace->row_count; row++)
		*(graph->trace->rows[row].device ? &queues : &threads) += walk->works[row];
	for (uint32_t i = 0; i < graph->codes.count; i++)
		walk->path.codes[i].mean = walk->path.codes[i].total /
		                           MAX(graph_code(graph, i)->kind == CODE_KERNEL ? queues : threads, 1);
}

struct critical_path path_find(const struct graph *graph, path_visitor *visit, void *context)
{
	uint32_t rows = graph->trace->row_count, row = graph->ops.last_row;
	g_autofree uint64_t *times = g_memdup2(graph->ends, rows * sizeof *times);
	g_autofree bool *works = g_new0(bool, rows);
	g_autofree uint64_t *task_bits = g_new(uint64_t, rows);
	for (uint32_t i = 0; i < rows; i++)
		task_bits[i] = graph->trace->rows[i].task ? UINT64_C(2) << graph->trace->rows[i].task % 62 : 1;
	struct op_page page[1];
	struct path_walk walk = {graph,
	                         {MAP_WITH(&trace_allocator, struct path_step, SIZE_MAX),
	                          g_new0(struct path_code, graph->codes.count),
	                          g_new0(struct path_place, graph->places.count)},
	                         times,
	                         task_bits,
	                         works,
	                         graph->ending_row,
	                         graph->span.to};

	for (uint64_t number = ops_pages(&graph->ops); number-- && ops_read(&graph->ops, number, page);) {
		for (const uint64_t *next = page->end; next > page->begin;) {
			uint64_t op = *--next;
			if (op_kind(op) == OP_ROW) {
				row ^= op_subject(op);
			} else if (op_kind(op) == OP_WORK || op_kind(op) == OP_WAIT) {
				take_time(&walk, row, op);
			} else if (op_kind(op) == OP_BLOCKED) {
				if (row == walk.row && times[row] <= walk.until) {
					if (visit && times[row] < walk.until)
						visit(context, row, times[row], walk.until);
					walk.row = op_subject(op);
					walk.until = times[row];
				}
				times[row] -= op_blocked_time(op);
			}
		}
	}
	if (visit && graph->span.from < walk.until)
		visit(context, walk.row, graph->span.from, walk.until);
	find_means(&walk);
	return walk.path;
}

void path_clear(struct critical_path *path)
{
	map_clear(&path->steps);
	g_free(path->codes);
	g_free(path->places);
}
