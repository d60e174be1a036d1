#include "analyzer/analyses/findings/growth.h"

#include "analyzer/analyses/findings/naming.h"

/* The keys are the addresses of interned texts. */
struct code_work {
	struct map_key key;
	double time;
};

static bool is_work(const struct graph *graph, uint32_t place)
{
	return graph->places.items[place].kind < CODE_KERNEL;
}

/* A sampled function's line is that of its first sample, and so differs between runs. */
static struct map_key key_of(const struct graph *graph, uint32_t place)
{
	bool is_sampled = graph->places.items[place].kind == CODE_SAMPLED;
	return (struct map_key){(uintptr_t)naming_label(graph, place),
	                        is_sampled ? 0 : (uintptr_t)naming_line(graph, place)};
}

static struct map sum_work(const struct graph *graph, const struct critical_path *path)
{
	struct map work = MAP_WITH(&trace_allocator, struct code_work, SIZE_MAX);
	for (uint32_t place = 0; path && place < graph->places.count; place++) {
		struct map_key key = key_of(graph, place);
		if (is_work(graph, place))
			((struct code_work *)map_get(&work, key.major, key.minor))->time +=
				(double)path->places[place].total;
	}
	return work;
}

void growth_set_base(struct series *series, const struct metrics *metrics, const struct graph *graph,
                     const struct critical_path *path)
{
	series->threads = metrics->workers;
	series->work = sum_work(graph, path);
}

/* Work may only have moved to another name, so the places together get no more than the whole has grown. */
double *growth_by_place(const struct series *series, const struct metrics *metrics, const struct graph *graph,
                        const struct critical_path *path)
{
	double *growth = g_new0(double, graph->places.count), gross = 0, net = 0;
	double problem = series->scaling == SCALING_WEAK ? (double)metrics->workers / series->threads : 1;
	struct map work = sum_work(graph, path);
	for (uint32_t place = 0; place < graph->places.count; place++) {
		double total = (double)path->places[place].total;
		if (!is_work(graph, place) || total <= 0)
			continue;
		struct map_key key = key_of(graph, place);
		const struct code_work *now = map_find(&work, key.major, key.minor),
				       *base = map_find(&series->work, key.major, key.minor);
		gross += growth[place] = total * MAX(1 - (base ? problem * base->time : 0) / now->time, 0);
		net += total;
	}
	MAP_EACH (const struct code_work, base, &series->work)
		net -= problem * base->time;
	for (uint32_t place = 0; gross > 0 && place < graph->places.count; place++)
		growth[place] *= MAX(net, 0) / gross;
	map_clear(&work);
	return growth;
}

void growth_clear(struct series *series)
{
	if (series->threads)
		map_clear(&series->work);
}
