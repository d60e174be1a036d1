#include "analyzer/analyses/efficiency/finding_list.h"

#define SMALLEST_SHARE 0.002

bool finding_list_matters(const struct finding_list *list, double cost)
{
	return cost > SMALLEST_SHARE * list->metrics->runtime * list->metrics->workers;
}

struct finding *finding_list_propose(struct finding_list *list, const char *kind, double cost, uint32_t row,
                                     uint32_t code)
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
		kind, cost, row, code, phrase_code_location(list->phrases, code), NULL, g_string_new(NULL)};
	return &list->best[place];
}
