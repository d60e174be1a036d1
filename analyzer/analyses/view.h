/* view.h: one value for each row at each time, as in a Paraver timeline. */
#ifndef ANALYZER_ANALYSES_VIEW_H
#define ANALYZER_ANALYSES_VIEW_H

#include "analyzer/read/trace.h"

enum view_kind {
	VIEW_STATES,
	VIEW_MPI,
	VIEW_TYPE,  /* one type's last value, or the top of its stack */
	VIEW_CODE,  /* the innermost function, parallel region, task, kernel or transfer */
	VIEW_CALLS, /* those, and the calls of MPI, OpenMP, CUDA and OpenCL */
};

/* The time for which a row has one value. A row's intervals come in order and leave no gap. */
struct view_interval {
	uint64_t begin, end;
	int64_t value; /* 0 outside everything */
	uint32_t row;
	uint32_t type; /* 0 for a state */
	bool first; /* false for the rest of something that an inner one interrupted. Only a first one can be empty */
};

typedef void interval_visitor(void *context, const struct view_interval *interval);

struct view_options {
	enum view_kind kind;
	uint32_t type;
	interval_visitor *visit;       /* may be NULL */
	interval_visitor *visit_whole; /* if not NULL, gets each entry and exit as one interval, inner ones included */
	void *context;
};

struct view *view_new(const struct trace *trace, struct view_options options);

/* A record_visitor. */
void view_add(void *view, const struct trace_record *records, size_t count);

/* Ends every row at the end of the trace's span, and frees the view. */
void view_finish(struct view *view);

/* The label of an interval's value, or else its number. The caller frees it. */
char *view_label(const struct trace *trace, uint32_t type, int64_t value);

#endif
