#include "analyzer/analyses/findings/blame.h"

/* A rank stands out if it causes this many times the mean of the others. */
enum { OUTSTANDING = 2 };

/* With less than this share of the most, a thread has only passed through some work. */
#define BUSY_SHARE 0.01

static uint32_t largest_of(const double *values, size_t count)
{
	uint32_t largest = 0;
	for (uint32_t i = 1; i < count; i++)
		largest = values[i] > values[largest] ? i : largest;
	return largest;
}

static int by_time(const void *first, const void *second, void *times)
{
	double a = ((const double *)times)[*(const uint32_t *)first],
	       b = ((const double *)times)[*(const uint32_t *)second];
	return (a < b) - (a > b);
}

/* As in a replay, the time is shared by those that have any. If that is only one, or fewer than `team`, by more. */
static struct spread spread_of(const double *times, uint32_t count, uint32_t team)
{
	struct spread spread = {count, .largest = largest_of(times, count),
	                        .heavy = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
	                        .by_time = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
	for (uint32_t i = 0; i < count; i++) {
		g_array_append_val(spread.by_time, i);
		spread.working += times[i] > 0;
		spread.busy += times[i] > BUSY_SHARE * times[spread.largest];
		spread.sum += times[i];
	}
	g_array_sort_with_data(spread.by_time, by_time, (void *)times);
	spread.most = times[spread.largest];
	spread.sharers = team ? MAX(spread.working, team) : spread.working > 1 ? spread.working : count;
	spread.mean = spread.sum / spread.sharers;
	for (uint32_t i = 0; i < count; i++)
		if (i == spread.largest || times[i] > (spread.most + spread.mean) / 2)
			g_array_append_val(spread.heavy, i);
	return spread;
}

/* A rank's time is the mean of its threads that have any. */
static struct spread spread_over_ranks(const struct trace *trace, const uint64_t *rows)
{
	double *times = g_new0(double, trace->task_count);
	for (uint32_t rank = 0; rank < trace->task_count; rank++) {
		const struct trace_task *task = &trace->tasks[rank];
		double working = 0;
		for (uint32_t row = task->first_row; row < task->first_row + task->rows; row++) {
			times[rank] += (double)rows[row];
			working += rows[row] > 0;
		}
		times[rank] /= MAX(working, 1);
	}
	struct spread spread = spread_of(times, trace->task_count, 0);
	g_free(times);
	return spread;
}

static struct spread spread_over_threads(const struct evidence *evidence, const struct remedy *remedy, uint32_t rank)
{
	const struct trace_task *task = &evidence->graph->trace->tasks[rank];
	double *times = g_new0(double, task->rows);
	for (uint32_t thread = 0; thread < task->rows; thread++)
		times[thread] = (double)remedy->change.times[task->first_row + thread];
	bool in_team = evidence->graph->places.items[remedy->group.parts->place].in_team;
	struct spread spread = spread_of(times, task->rows,
	                                 in_team ? MAX(evidence->metrics->workers / evidence->metrics->ranks, 1) : 0);
	g_free(times);
	return spread;
}

static uint32_t find_path_rank(const struct evidence *evidence, const struct place_group *group)
{
	const struct graph *graph = evidence->graph;
	bool *codes = g_new0(bool, graph->codes.count);
	double *times = g_new0(double, graph->trace->task_count);
	for (uint32_t place = 0; place < graph->places.count; place++)
		codes[graph->places.items[place].code] |= group->places[place];
	MAP_EACH (const struct path_step, step, &evidence->path.steps)
		times[graph->trace->rows[step->row].task] += codes[step->code] ? (double)step->time : 0;
	uint32_t rank = largest_of(times, graph->trace->task_count);
	g_free(codes);
	g_free(times);
	return rank;
}

static void find_waits(struct blame *blame, const struct evidence *evidence, const struct remedy *remedy)
{
	const struct trace *trace = evidence->graph->trace;
	g_assert(trace->task_count && evidence->graph->places.count);
	double *ranks = g_new0(double, trace->task_count), *places = g_new0(double, evidence->graph->places.count);
	bool is_where_seen = remedy->change.kind == CHANGE_NO_WAIT;
	MAP_EACH (const struct cause, cause, &evidence->causes.causes) {
		if (!(remedy->waits >> cause->kind & 1) ||
		    !remedy->group.places[is_where_seen ? cause->seen_in : cause->place])
			continue;
		blame->waits += cause->time;
		blame->late_sends += cause->kind == WAIT_LATE_SENDER ? cause->time : 0;
		blame->worst = !blame->worst || cause->worst > blame->worst->worst ? cause : blame->worst;
		ranks[trace->rows[cause->row].task] += cause->time;
		places[cause->place] += cause->time;
	}
	uint32_t late = largest_of(ranks, trace->task_count);
	bool stands_out = ranks[late] * (trace->task_count - 1) >= OUTSTANDING * (blame->waits - ranks[late]);
	blame->late_rank = blame->worst && stands_out ? late : NO_RANK;
	blame->late_place = largest_of(places, evidence->graph->places.count);
	g_free(ranks);
	g_free(places);
}

struct blame blame_find(const struct evidence *evidence, const struct remedy *remedy)
{
	struct blame blame = {.path_rank = find_path_rank(evidence, &remedy->group)};
	find_waits(&blame, evidence, remedy);
	blame.ranks = spread_over_ranks(evidence->graph->trace, remedy->change.times);
	blame.threads = spread_over_threads(evidence, remedy, blame.path_rank);
	return blame;
}

void blame_clear(struct blame *blame)
{
	g_array_unref(blame->ranks.heavy);
	g_array_unref(blame->ranks.by_time);
	g_array_unref(blame->threads.heavy);
	g_array_unref(blame->threads.by_time);
}
