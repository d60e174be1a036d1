#include "analyzer/analyses/findings/findings.h"

#include <math.h>

#include "analyzer/analyses/findings/advice.h"
#include "tools-common/both.h"

enum { MOST_FINDINGS = 5, MOST_ROUNDS = 3 };

/* Faster code is advised only if no loss is this large a share of the run, since its gain rests on a guessed factor. */
#define LARGE_LOSS 0.05

/* A remedy that gains less than this share of its own gain, once larger ones are made, is only another way to them. */
#define OWN_SHARE 0.5

/* Reordering work is often impossible, so other remedies come first unless they gain less than this share of it. */
#define REORDERING_DISCOUNT 0.7

/* A send that does not wait only needs a buffer for longer. */
#define BUFFERING_DISCOUNT 0.9

static struct remedy *remedy_at(const GArray *remedies, guint index)
{
	return &g_array_index(remedies, struct remedy, index);
}

static double smallest_gain(const struct evidence *evidence)
{
	return SMALLEST_GAIN * (double)graph_runtime(evidence->graph);
}

static void price_alone(const struct evidence *evidence, struct remedy *remedies, guint count)
{
	double runtime = (double)graph_runtime(evidence->graph);
	g_autofree struct scenario *scenarios = g_new(struct scenario, count);
	for (guint i = 0; i < count; i++)
		scenarios[i] = (struct scenario){&remedies[i].change, .count = 1};
	graph_replay(evidence->graph, scenarios, count);
	for (guint i = 0; i < count; i++) {
		struct remedy *remedy = &remedies[i];
		/* A host that does not wait still needs its device's results. */
		double least = remedy->kind == REMEDY_OVERLAP_DEVICE ? evidence->metrics->devices.busiest : 0;
		remedy->gain = remedy->gain_alone = runtime - MAX((double)scenarios[i].predicted, least);
	}
}

/* Leaves in a union only the work that gains nothing by itself. Its parts lie between it and `end`. */
static void keep_hidden_work(const struct evidence *evidence, struct remedy *whole, const struct remedy *end)
{
	const struct graph *graph = evidence->graph;
	for (const struct remedy *part = whole + 1; part < end; part++)
		if (part->gain >= smallest_gain(evidence))
			place_groups_remove(&(struct place_pool){graph, .places = whole->group.places}, &part->group);
	place_groups_weigh(graph, &whole->group, whole->weights);
	memset(whole->change.times, 0, graph->trace->row_count * sizeof *whole->change.times);
	whole->gain = 0;
	if (whole->group.weight > 0)
		price_alone(evidence, whole, 1);
}

/* The union must not be named after one of the parts that gain far less, even if that causes all the waiting. */
static void replace_parts(const struct evidence *evidence, struct remedy *whole, struct remedy *end)
{
	bool is_misnamed = false;
	for (struct remedy *part = whole + 1; part < end; part++) {
		is_misnamed |= part->group.top == whole->group.top;
		part->gain = 0;
	}
	if (!is_misnamed)
		return;
	for (uint32_t i = 0; i < evidence->graph->places.count; i++)
		whole->weights[i] = (double)evidence->path.places[i].time;
	place_groups_weigh(evidence->graph, &whole->group, whole->weights);
}

/* A transfer that stands still makes ranks take turns. Sharing all their work anew ends that too, but is not the cure. */
static double progress_gain(const GArray *remedies)
{
	double most = 0;
	for (guint i = 0; i < remedies->len; i++)
		if (remedy_at(remedies, i)->kind == REMEDY_PROGRESS)
			most = MAX(most, remedy_at(remedies, i)->gain);
	return most;
}

/* Of a union and its parts, leaves each gain only to one side. */
static void choose_unions(const struct evidence *evidence, const GArray *remedies)
{
	for (guint i = 0; i < remedies->len; i++) {
		struct remedy *whole = remedy_at(remedies, i), *end = whole + 1;
		double parts = 0;
		if (!whole->weights)
			continue;
		for (; end < remedy_at(remedies, remedies->len) && end->kind == whole->kind; end++)
			parts += MAX(end->gain, 0);
		bool is_needed = whole->kind != REMEDY_BALANCE_RANKS ||
		                 progress_gain(remedies) < REORDERING_DISCOUNT * whole->gain;
		if (is_needed && parts < OWN_SHARE * whole->gain)
			replace_parts(evidence, whole, end);
		else if (is_needed && whole->gain - parts >= LARGE_LOSS * (double)graph_runtime(evidence->graph))
			keep_hidden_work(evidence, whole, end);
		else
			whole->gain = 0;
	}
}

static int by_gain(const void *first, const void *second)
{
	const struct remedy *a = first, *b = second;
	return (a->gain < b->gain) - (a->gain > b->gain);
}

static double merit(const struct remedy *remedy)
{
	return remedy->gain * (remedy->kind == REMEDY_SEND_EARLIER      ? REORDERING_DISCOUNT
	                       : remedy->kind == REMEDY_RECEIVE_EARLIER ? BUFFERING_DISCOUNT
	                                                                : 1);
}

static int by_merit(const void *a, const void *b)
{
	return (merit(a) < merit(b)) - (merit(a) > merit(b));
}

/* The most of a gain that waiting for a core could explain. Work has its share of that wait; a call may have all of it. */
static double doubt(const struct evidence *evidence, const struct remedy *remedy)
{
	uint64_t most = 0;
	for (uint32_t row = 0; row < evidence->graph->trace->row_count; row++)
		most = MAX(most, remedy->change.times[row]);
	bool is_work = remedy->kind <= REMEDY_SEND_EARLIER || remedy->kind >= REMEDY_REUSE_MEMORY;
	return evidence->metrics->core_wait * (is_work ? (double)most / (double)graph_runtime(evidence->graph) : 1);
}

/* Returns the number of remedies that were left out as doubtful. */
static unsigned drop_small(const struct evidence *evidence, GArray *remedies)
{
	double largest_loss = 0;
	unsigned doubtful = 0;
	for (guint i = 0; i < remedies->len; i++)
		if (remedy_at(remedies, i)->kind != REMEDY_SPEED_UP)
			largest_loss = MAX(largest_loss, remedy_at(remedies, i)->gain);
	for (guint i = remedies->len; i--;) {
		const struct remedy *remedy = remedy_at(remedies, i);
		bool is_small = remedy->gain < smallest_gain(evidence) ||
		                (remedy->kind == REMEDY_SPEED_UP &&
		                 largest_loss >= LARGE_LOSS * (double)graph_runtime(evidence->graph));
		bool is_doubtful = !is_small && remedy->gain < doubt(evidence, remedy);
		doubtful += is_doubtful;
		if (is_small || is_doubtful)
			g_array_remove_index(remedies, i);
	}
	return doubtful;
}

/* Replays the first remedy with the second, then with the third too, and so on. Each keeps only what it adds. */
static void price_together(const struct evidence *evidence, const GArray *remedies, guint count)
{
	struct change changes[MOST_FINDINGS + 1];
	struct scenario scenarios[MOST_FINDINGS + 1];
	for (guint i = 0; i < count; i++) {
		changes[i] = remedy_at(remedies, i)->change;
		changes[i].times = NULL;
		scenarios[i] = (struct scenario){changes, .count = i + 1};
	}
	graph_replay(evidence->graph, scenarios + 1, count - 1);
	double runtime = (double)graph_runtime(evidence->graph), before = runtime - remedy_at(remedies, 0)->gain,
	       least = 0;
	for (guint i = 0; i < count; i++) {
		struct remedy *remedy = remedy_at(remedies, i);
		least = remedy->kind == REMEDY_OVERLAP_DEVICE ? evidence->metrics->devices.busiest : least;
		if (!i)
			continue;
		double after = MAX((double)scenarios[i].predicted, least);
		remedy->gain = MIN(remedy->gain_alone, before - after);
		before = after;
	}
}

/* A remedy that is dropped has changed the replays of those after it, so they are priced again. */
static void drop_repeats(const struct evidence *evidence, GArray *remedies)
{
	g_array_sort(remedies, by_merit);
	g_array_set_size(remedies, MIN(remedies->len, MOST_FINDINGS + 1));
	for (unsigned round = 1, repeats = 1; repeats && remedies->len > 1; round++) {
		price_together(evidence, remedies, remedies->len);
		repeats = 0;
		for (guint i = 1; !repeats && i < remedies->len; i++) {
			const struct remedy *remedy = remedy_at(remedies, i);
			if (remedy->gain >= MAX(OWN_SHARE * remedy->gain_alone, smallest_gain(evidence)))
				continue;
			repeats = fabs(remedy->gain) >= smallest_gain(evidence) && i + 1 < remedies->len &&
			          round < MOST_ROUNDS;
			g_array_remove_index(remedies, i--);
		}
	}
	g_array_sort(remedies, by_gain);
	g_array_set_size(remedies, MIN(remedies->len, MOST_FINDINGS));
}

static void add_count(struct table *table, bool is_known, uint64_t count)
{
	if (is_known)
		table_count(table, count);
	else
		table_text(table, NULL);
}

static void add_row(struct table *table, const struct evidence *evidence, struct remedy *remedy)
{
	struct advice advice = advice_write(evidence, remedy);
	bool has_instance = advice.worst.to > advice.worst.from;
	table_text(table, advice.kind);
	table_count(table, (uint64_t)llround(remedy->gain));
	table_real(table, remedy->gain / (double)graph_runtime(evidence->graph));
	table_real(table, round(remedy->gain) * evidence->metrics->workers);
	add_count(table, advice.rank != NO_RANK, advice.rank);
	table_text(table, advice.region);
	table_text(table, *advice.location ? advice.location : NULL);
	add_count(table, has_instance, advice.worst.from);
	add_count(table, has_instance, advice.worst.to);
	table_text(table, advice.title);
	table_text(table, advice.text);
}

static void *find_causes(void *context)
{
	struct evidence *evidence = context;
	evidence->causes = causes_find(evidence->graph);
	return NULL;
}

static void *find_path(void *context)
{
	struct evidence *evidence = context;
	evidence->path = path_find(evidence->graph, NULL, NULL);
	return NULL;
}

struct pricing {
	const struct evidence *evidence;
	GArray *remedies;
	struct findings *findings;
};

static void *find_ideal(void *context)
{
	const struct pricing *pricing = context;
	pricing->findings->ideal = ideal_find(pricing->evidence->graph);
	return NULL;
}

static void *price_all(void *context)
{
	const struct pricing *pricing = context;
	price_alone(pricing->evidence, (void *)pricing->remedies->data, pricing->remedies->len);
	return NULL;
}

struct findings findings_find(const struct graph *graph, const struct metrics *metrics, const char *region,
                              struct series *series)
{
	static const struct column columns[] = {
		{"kind", NULL, UNIT_NONE},     {"gain_ns", NULL, UNIT_TIME}, {"share", NULL, UNIT_FRACTION},
		{"cost_ns", NULL, UNIT_TIME},  {"rank", NULL, UNIT_NONE},    {"region", NULL, UNIT_NONE},
		{"location", NULL, UNIT_NONE}, {"from_ns", NULL, UNIT_TIME}, {"to_ns", NULL, UNIT_TIME},
		{"title", NULL, UNIT_NONE},    {"text", NULL, UNIT_NONE},
	};
	struct findings findings = {TABLE_OF(columns), .doubtful = 0};
	bool is_base = series && !series->threads;
	if (graph->withheld || !metrics->workers) {
		if (is_base)
			growth_set_base(series, metrics, graph, NULL);
		return findings;
	}

	struct evidence evidence = {graph, metrics, .region = region};
	run_both(find_causes, find_path, &evidence);
	if (is_base)
		growth_set_base(series, metrics, graph, &evidence.path);
	else if (series && series->work.count && metrics->workers > series->threads && !metrics->lacks_threads)
		evidence.series = series;
	g_autoptr(GArray) remedies = remedies_propose(&evidence);
	run_both(price_all, find_ideal, &(struct pricing){&evidence, remedies, &findings});
	choose_unions(&evidence, remedies);
	findings.doubtful = drop_small(&evidence, remedies);
	drop_repeats(&evidence, remedies);
	for (guint i = 0; i < remedies->len; i++)
		add_row(&findings.table, &evidence, remedy_at(remedies, i));
	causes_clear(&evidence.causes);
	path_clear(&evidence.path);
	return findings;
}
