#include "analyzer/analyses/compare/steady.h"

#include "analyzer/analyses/compare/pace.h"
#include "analyzer/read/append.h"

enum { LEAST_FOR_QUICKEST = 3, MOST_CODES = 1024 };

/* Code with less of the runtime is too brief to tell the machine's pace, or to be the cause of a change. */
#define LEAST_PACED_SHARE 0.002
#define LEAST_CAUSE_SHARE 0.01

static double longer_mean(const struct compared_entry *entry)
{
	return fmax(entry->time.means[BEFORE], entry->time.means[AFTER]);
}

void steady_add(struct steady_codes *codes, const struct compared_entry *entry, const double *before,
                const double *after)
{
	const double *sides[SIDES] = {before, after};
	if (entry->table > RUN_DEVICES || codes->entries.count == MOST_CODES ||
	    longer_mean(entry) < LEAST_PACED_SHARE * codes->runtime)
		return;
	*ARRAY_APPEND(codes->entries) = *entry;
	for (int side = 0; side < SIDES; side++)
		for (guint i = 0; i < codes->runs[side]->len; i++)
			*ARRAY_APPEND(codes->times) = sides[side] ? sides[side][i] : 0;
}

/* Other work on a machine only adds time, so the quickest runs or iterations are the least disturbed. False if there are too
 * few of both. */
static bool find_quickest(const GArray *const *runs, double quickest[SIDES])
{
	const struct compared_run *before = run_at(runs[BEFORE], 0), *after = run_at(runs[AFTER], 0);
	bool has_loops = runs[BEFORE]->len + runs[AFTER]->len == 2 &&
	                 MIN(before->iterations, after->iterations) >= RUN_LEAST_FOR_DECILE;
	for (int side = 0; side < SIDES; side++) {
		const struct compared_run *first = run_at(runs[side], 0);
		quickest[side] = has_loops ? fmax(0, before->runtime - run_loop_time(before)) +
		                                     first->decile * (double)first->iterations
		                           : first->runtime;
		for (guint i = 1; i < runs[side]->len; i++)
			quickest[side] = fmin(quickest[side], run_at(runs[side], i)->runtime);
	}
	return has_loops || MIN(runs[BEFORE]->len, runs[AFTER]->len) >= LEAST_FOR_QUICKEST;
}

/* 0 if noise explains it. In one pair of runs, the pace does not tell how a count of samples varies. */
static double change_of(const struct steady_codes *codes, size_t code)
{
	const struct compared_entry *entry = &codes->entries.items[code];
	if (codes->runs[BEFORE]->len == 1 && entry->table == RUN_SAMPLED && figure_is_noise(&entry->time))
		return 0;
	struct paced_times all = {codes->times.items, codes->entries.count, codes->runs[BEFORE]->len,
	                          codes->runs[AFTER]->len};
	struct paced_change paced = pace_change(all, code);
	return fabs(paced.change) > paced.noise ? paced.change : 0;
}

struct steady_change steady_find(struct steady_codes *codes)
{
	struct steady_change steady = {0};
	steady.has_quickest = find_quickest(codes->runs, steady.quickest);
	double sign = steady.quickest[AFTER] < steady.quickest[BEFORE] ? -1 : 1;
	for (size_t i = 0; steady.has_quickest && i < codes->entries.count; i++) {
		if (longer_mean(&codes->entries.items[i]) < LEAST_CAUSE_SHARE * steady.quickest[BEFORE])
			continue;
		double change = change_of(codes, i);
		steady.own_code += change;
		if (sign * change > sign * steady.cause_change) {
			steady.cause = codes->entries.items[i];
			steady.cause_change = change;
		}
	}
	g_free(codes->entries.items);
	g_free(codes->times.items);
	return steady;
}
