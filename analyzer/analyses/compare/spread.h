/* spread.h: how much of a difference between two groups of measurements their spread explains. */
#ifndef ANALYZER_ANALYSES_COMPARE_SPREAD_H
#define ANALYZER_ANALYSES_COMPARE_SPREAD_H

#include <math.h>
#include <stddef.h>

/* Fewer differences are too often alike by chance. */
enum { LEAST_PAIRS = 5 };

/* Starts as zeros. */
struct moments {
	double count, mean, squares; /* the last is the sum of the squared distances from the mean */
};

static inline void moments_add(struct moments *moments, double value)
{
	double distance = value - moments->mean;
	moments->mean += distance / ++moments->count;
	moments->squares += distance * (value - moments->mean);
}

/* The two-sided 95% quantile of Student's t. */
static inline double student_quantile(double freedom)
{
	static const double small[] = {12.706, 4.303, 3.182, 2.776};
	return freedom <= 4 ? small[(int)freedom - 1] : 1.96 + 2.37 / freedom + 3.4 / (freedom * freedom);
}

/* Half of the 95% confidence interval of one group's mean; NAN with fewer than two measurements. */
static inline double spread_of_mean(struct moments group)
{
	return group.count < 2
	               ? NAN
	               : student_quantile(group.count - 1) * sqrt(group.squares / (group.count - 1) / group.count);
}

/* The same for the difference of two means, with a pooled variance; NAN with fewer than three measurements in all. */
static inline double spread_of_difference(struct moments a, struct moments b)
{
	double freedom = a.count + b.count - 2;
	if (freedom < 1 || a.count < 1 || b.count < 1)
		return NAN;
	return student_quantile(freedom) * sqrt((a.squares + b.squares) / freedom * (1 / a.count + 1 / b.count));
}

/* The same for two lists of runs, of which NULL is all zeros. Lists of one length may have taken turns on a machine. Its drift
 * then falls on both runs of a pair, and their differences vary less than the runs do. */
static inline double spread_of_runs(const double *a, size_t a_count, const double *b, size_t b_count)
{
	struct moments first = {0}, second = {0}, differences = {0};
	for (size_t i = 0; i < a_count; i++)
		moments_add(&first, a ? a[i] : 0);
	for (size_t i = 0; i < b_count; i++)
		moments_add(&second, b ? b[i] : 0);
	for (size_t i = 0; a_count == b_count && a_count >= LEAST_PAIRS && i < a_count; i++)
		moments_add(&differences, (b ? b[i] : 0) - (a ? a[i] : 0));
	return fmin(spread_of_difference(first, second), spread_of_mean(differences));
}

#endif
