/* spread.h: how much of a difference between two groups of measurements their spread explains. */
#ifndef ANALYZER_ANALYSES_COMPARE_SPREAD_H
#define ANALYZER_ANALYSES_COMPARE_SPREAD_H

#include <math.h>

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

#endif
