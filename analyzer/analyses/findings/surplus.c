#include "analyzer/analyses/findings/surplus.h"

/* A place's time is summed for each of the busiest ranks or threads, for the other ones, and for unrelated rows. */
enum { UNRELATED, OTHERS, FIRST_BUSY, MOST_BUSY = 14, COLUMNS = FIRST_BUSY + MOST_BUSY };

static void assign_columns(const struct trace *trace, const struct blame *blame, bool of_threads, uint8_t *columns)
{
	const GArray *busy = of_threads ? blame->threads.by_time : blame->ranks.by_time;
	for (uint32_t row = 0; row < trace->row_count; row++) {
		const struct trace_row *who = &trace->rows[row];
		if (of_threads && who->task != blame->path_rank)
			continue;
		columns[row] = OTHERS;
		for (guint i = 0; i < MIN(busy->len, MOST_BUSY); i++)
			if (g_array_index(busy, uint32_t, i) == (of_threads ? who->thread : who->task))
				columns[row] = (uint8_t)(FIRST_BUSY + i);
	}
}

static void sum_work(const struct graph *graph, const uint8_t *columns, double (*times)[COLUMNS])
{
	struct op_page page[1];
	uint32_t row = 0;
	for (uint64_t number = 0; ops_read(&graph->ops, number, page); number++)
		for (const uint64_t *op = page->begin; op < page->end; op++) {
			if (op_kind(*op) == OP_ROW)
				row ^= op_subject(*op);
			else if (op_kind(*op) == OP_WORK)
				times[op_subject(*op)][columns[row]] += (double)op_amount(*op);
		}
}

static double surplus_of(const double times[COLUMNS], uint32_t sharers)
{
	double mean = 0, surplus = 0;
	for (int i = OTHERS; i < COLUMNS; i++)
		mean += times[i] / sharers;
	for (int i = FIRST_BUSY; i < COLUMNS; i++)
		surplus += MAX(times[i] - mean, 0);
	return surplus;
}

void surplus_name_group(const struct graph *graph, const struct blame *blame, struct remedy *remedy)
{
	bool of_threads = remedy->kind == REMEDY_BALANCE_THREADS;
	uint8_t *columns = g_new0(uint8_t, graph->trace->row_count);
	double(*times)[COLUMNS] = g_malloc0_n(graph->places.count, sizeof *times);
	assign_columns(graph->trace, blame, of_threads, columns);
	sum_work(graph, columns, times);
	for (uint32_t place = 0; place < graph->places.count; place++)
		remedy->weights[place] =
			surplus_of(times[place], of_threads ? blame->threads.sharers : blame->ranks.sharers);
	place_groups_weigh(graph, &remedy->group, remedy->weights);
	g_free(columns);
	g_free(times);
}
