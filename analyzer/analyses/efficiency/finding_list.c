#include "analyzer/analyses/efficiency/finding_list.h"
#include "analyzer/read/labels.h"

#define SMALLEST_SHARE 0.002

bool finding_list_matters(const struct finding_list *list, double cost)
{
	return cost > SMALLEST_SHARE * list->metrics->runtime * list->metrics->workers;
}

struct finding *finding_list_propose(struct finding_list *list, const char *kind, const char *title, double cost,
                                     uint32_t row, uint32_t code)
{
	bool outdone = list->count == MAX_FINDINGS && cost <= list->best[MAX_FINDINGS - 1].cost;
	if (outdone || !finding_list_matters(list, cost))
		return NULL;
	if (list->count == MAX_FINDINGS)
		g_string_free(list->best[--list->count].text, TRUE);
	size_t place = list->count++;
	for (; place && list->best[place - 1].cost < cost; place--)
		list->best[place] = list->best[place - 1];
	list->best[place] = (struct finding){
		kind, cost, row, code, phrase_code_location(list->phrases, code), title, g_string_new(NULL)};
	return &list->best[place];
}

static bool is_throttled(const struct finding_list *list, const struct code_time *code)
{
	return map_find(&list->use->throttled, code->key.major, code->key.minor);
}

static struct excess_work find_excess(const struct finding_list *list, uint32_t row, bool among_ranks)
{
	const struct time_use *use = list->use;
	double *own = g_new0(double, use->codes.count), *others = g_new0(double, use->codes.count);
	double peers = (among_ranks ? list->metrics->ranks : list->metrics->workers) - 1.0;
	MAP_EACH (const struct code_work, work, &use->works) {
		uint32_t worker = (uint32_t)work->key.major;
		if (worker == row)
			own[work->key.minor] += (double)work->useful;
		else if (metrics_is_worker(use, worker) && !(among_ranks && list->trace->rows[worker].thread))
			others[work->key.minor] += (double)work->useful;
	}

	struct excess_work excess = {0};
	for (uint32_t code = 0; code < use->codes.count; code++) {
		double time = own[code] - others[code] / peers;
		if (time > excess.time && !is_throttled(list, time_use_code(use, code)))
			excess = (struct excess_work){code, time, code && others[code] == 0};
	}
	g_free(own);
	g_free(others);
	return excess;
}

struct excess_work finding_list_explain(struct finding_list *list, struct finding *finding, bool among_ranks,
                                        double wait)
{
	struct excess_work excess = find_excess(list, finding->row, among_ranks);
	if (excess.time < wait / 4)
		return (struct excess_work){0};
	g_string_append_printf(finding->text, " It computes %s longer than the others",
	                       phrase_time(list->phrases, excess.time));
	if (excess.code) {
		g_string_append_printf(finding->text, " in %s", phrase_code(list->phrases, excess.code));
		finding->code = excess.code;
		finding->location = phrase_code_location(list->phrases, excess.code);
	}
	g_string_append_c(finding->text, '.');
	return excess;
}
