/* untraced_report.h: gathers the events in which a thread reports calls of a throttled function, and their estimated
 * time. They share a line: the throttled functions that made the calls, outermost first, and the function itself, each
 * with its source line; the times; and last the count. */
#ifndef EVENTS_UNTRACED_REPORT_H
#define EVENTS_UNTRACED_REPORT_H

#include "events/types.h"

enum { UNTRACED_MOST_FUNCTIONS = 16 };

struct untraced_function {
	uint32_t type; /* TYPE_USER_FUNCTION, if the value and the line are known in that type's numbers */
	int64_t value, line;
};

struct untraced_report {
	uint64_t time, calls;
	uint64_t own_ns;    /* of the last function. So far it has counted for the row's innermost frame */
	uint64_t callee_ns; /* in the frames that the function opened, where it goes on counting */
	bool has_times;     /* release 0.1.0 reported none */
	bool is_whole;
	uint32_t count;
	struct untraced_function functions[UNTRACED_MOST_FUNCTIONS];
};

static inline bool untraced_report_has(uint32_t type)
{
	return type == TYPE_THROTTLED_FUNCTION || type == TYPE_UNTRACED_CALLS ||
	       (type >= TYPE_THROTTLED_LINE && type <= TYPE_UNTRACED_CALLEE_TIME);
}

static inline struct untraced_function *untraced_report_function(struct untraced_report *report)
{
	return &report->functions[report->count - 1];
}

/* Takes a row's next event of such a type. True if `report` is now whole, with at least one function. */
static inline bool untraced_report_take(struct untraced_report *report, uint64_t time, uint32_t type, int64_t value)
{
	uint64_t amount = value > 0 ? (uint64_t)value : 0;
	if (time != report->time || report->is_whole)
		*report = (struct untraced_report){.time = time};
	if (type == TYPE_THROTTLED_FUNCTION) {
		report->count += report->count < UNTRACED_MOST_FUNCTIONS;
		*untraced_report_function(report) = (struct untraced_function){TYPE_USER_FUNCTION, value, 0};
	} else if (type == TYPE_THROTTLED_LINE && report->count) {
		untraced_report_function(report)->line = value;
	} else if (type == TYPE_UNTRACED_TIME) {
		report->own_ns = amount;
		report->has_times = true;
	} else if (type == TYPE_UNTRACED_CALLEE_TIME) {
		report->callee_ns = amount;
	} else if (type == TYPE_UNTRACED_CALLS) {
		report->calls = amount;
		report->is_whole = true;
	}
	return report->is_whole && report->count;
}

#endif
