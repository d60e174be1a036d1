/* view.h: one value for each row at each time, as in a Paraver timeline. */
#ifndef ANALYZER_ANALYSES_VIEW_H
#define ANALYZER_ANALYSES_VIEW_H

#include "analyzer/model/model.h"

enum view_kind {
	VIEW_STATES,
	VIEW_MPI,
	VIEW_CODE,   /* the innermost function, parallel region, task, kernel or transfer */
	VIEW_OPENMP, /* the innermost OpenMP construct, parallel region, task or lock */
	VIEW_CALLS,  /* the innermost of all other frames */
	VIEW_TYPE,   /* one type's last value, or its innermost if it nests */
	VIEW_COUNTER, /* one counter's increase from each reading to the next. Time that it did not count has no interval */
	VIEW_STACK, /* all frames of one row. An interval's `row` is their depth, from 0 */
};

enum { VIEW_STACK_DEPTH = 64 };

/* The time for which a row has one value. A row's intervals come in order and leave no gap. */
struct view_interval {
	uint64_t begin, end;
	int64_t value; /* 0 outside every frame */
	uint32_t row;
	uint32_t type;  /* 0 for a state */
	bool is_first;  /* false for the rest of a frame after an inner frame. Only a first interval can be empty */
	uint32_t depth; /* the view's open frames */
};

struct view_options {
	enum view_kind kind;
	uint32_t type; /* for VIEW_TYPE; and for VIEW_COUNTER, where 0 gives the intervals of all counters */
	void (*visit)(void *context, const struct view_interval *interval);
	void *context;
	uint32_t row; /* for VIEW_STACK */
};

/* Takes "states", "mpi", "code", "openmp", "calls", "samples", "type:N", "counter:N" or "stack:ROW".
 * False for any other name. */
bool view_parse(const char *name, struct view_options *options);

/* How a view follows an event type. */
enum model_interest view_follows(const struct view_options *options, uint32_t type, bool on_device);

/* Adds a view to the model. Every row's last interval ends at the end of the trace's span. */
const struct view *view_attach(struct model *model, struct view_options options);

/* Visits the intervals in progress as if they ended at that time, which is not before the last record's. They go on all
 * the same. A counter has none. */
void view_peek(const struct view *view, uint64_t time);

/* The label of an interval's value, or else its number. The caller frees it. */
char *view_label(const struct trace *trace, uint32_t type, int64_t value);

/* The same, but a construct is named by its type, since its values say only that it begins. */
char *view_name(const struct trace *trace, uint32_t type, int64_t value);

/* The one of those two that suits a kind of view. */
static inline char *view_value_label(const struct trace *trace, enum view_kind kind, uint32_t type, int64_t value)
{
	return (kind == VIEW_TYPE ? view_label : view_name)(trace, type, value);
}

#endif
