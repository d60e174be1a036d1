/* untraced_time.h: corrects a view's times by user function for the calls that throttling left out. */
#ifndef ANALYZER_ANALYSES_UNTRACED_TIME_H
#define ANALYZER_ANALYSES_UNTRACED_TIME_H

#include "analyzer/model/untraced.h"

struct untraced_time {
	struct untraced_reader *reader;
	unsigned id;
	struct map *times;
	struct map moves; /* by the row (bits 32-63) and the function, and the caller */
	struct map debts; /* the sum of those, by the keys of `times` */
	struct map calls; /* by function */
	bool lacks_time;  /* some calls came with no estimate */
};

/* `times` has pair totals by the row (bits 32-63) and type, and the value. When the model finishes, the estimated times
 * move there from the callers, so call this after attaching the view that fills it. */
const struct untraced_time *untraced_time_attach(struct model *model, struct map *times);

/* A user function's calls that were only counted, on all threads. */
uint64_t untraced_time_calls(const struct untraced_time *untraced, int64_t function);

#endif
