/* median.h: the middle of some amounts. */
#ifndef BASE_MEDIAN_H
#define BASE_MEDIAN_H

#include <stdlib.h>

/* For qsort. */
static inline int compare_doubles(const void *first, const void *second)
{
	double a = *(const double *)first, b = *(const double *)second;
	return (a > b) - (a < b);
}

/* Sorts the amounts. */
static inline double median_of(double *amounts, size_t count)
{
	qsort(amounts, count, sizeof *amounts, compare_doubles);
	return (amounts[(count - 1) / 2] + amounts[count / 2]) / 2;
}

#endif
