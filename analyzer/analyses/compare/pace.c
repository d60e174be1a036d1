#include "analyzer/analyses/compare/pace.h"

#include <glib.h>

#include "analyzer/analyses/compare/spread.h"
#include "base/median.h"

/* With fewer, a change in one moves the median. */
enum { LEAST_CODES = 3 };

/* A machine's pace varies less than this. */
#define MOST_VARIATION 4

/* 0 for code that has plainly changed, and so tells nothing of the pace. */
static double mean_if_steady(const double *times, size_t runs)
{
	double sum = 0, least = INFINITY, most = 0;
	for (size_t run = 0; run < runs; run++) {
		sum += times[run];
		least = MIN(least, times[run]);
		most = MAX(most, times[run]);
	}
	return most < MOST_VARIATION * least ? sum / (double)runs : 0;
}

/* NULL if too little other code is steady. The caller frees the result. */
static double *find_paces(struct paced_times all, size_t left_out)
{
	size_t runs = all.before + all.after, count = 0;
	double *ratios = g_new(double, runs *all.codes);
	for (size_t code = 0; code < all.codes; code++) {
		double mean = code == left_out ? 0 : mean_if_steady(&all.times[code * runs], runs);
		for (size_t run = 0; mean > 0 && run < runs; run++)
			ratios[run * all.codes + count] = all.times[code * runs + run] / mean;
		count += mean > 0;
	}
	double *paces = count < LEAST_CODES ? NULL : g_new0(double, runs);
	for (size_t run = 0; paces && run < runs; run++)
		paces[run] = median_of(&ratios[run * all.codes], count);
	g_free(ratios);
	return paces;
}

static struct paced_change change_in_pair(struct paced_times all, size_t code, double pace)
{
	double stray = 0;
	for (const double *other = all.times; other < all.times + 2 * all.codes; other += 2)
		if (other != all.times + 2 * code && mean_if_steady(other, 2) > 0)
			stray = MAX(stray, fabs(other[1] / other[0] / pace - 1));
	double expected = pace * all.times[2 * code];
	return (struct paced_change){all.times[2 * code + 1] - expected, expected * (stray + fabs(pace - 1))};
}

static struct paced_change change_in_runs(struct paced_times all, size_t code, const double *paces)
{
	size_t runs = all.before + all.after;
	const double *times = &all.times[code * runs];
	struct moments pace[2] = {0}, time[2] = {0};
	for (size_t run = 0; run < runs; run++) {
		moments_add(&pace[run >= all.before], paces[run]);
		moments_add(&time[run >= all.before], times[run]);
	}
	double products = 0, squares = pace[0].squares + pace[1].squares, gap = pace[1].mean - pace[0].mean;
	for (size_t run = 0; run < runs; run++)
		products += (paces[run] - pace[run >= all.before].mean) * (times[run] - time[run >= all.before].mean);
	double slope = products / squares, freedom = (double)runs - 3;
	double variance = MAX(time[0].squares + time[1].squares - slope * products, 0) / freedom;
	return (struct paced_change){
		time[1].mean - time[0].mean - slope * gap,
		student_quantile(freedom) *
			sqrt(variance * (1 / pace[0].count + 1 / pace[1].count + gap * gap / squares))};
}

struct paced_change pace_change(struct paced_times all, size_t code)
{
	double *paces = find_paces(all, code);
	if (!paces)
		return (struct paced_change){NAN, NAN};
	struct paced_change change = all.before + all.after == 2 ? change_in_pair(all, code, paces[1] / paces[0])
	                                                         : change_in_runs(all, code, paces);
	g_free(paces);
	return change;
}
