/* estimates.h: gives each sample, and each throttled function's time, a place within the row's.
 *
 * In a parallel region, only the primary thread's stack has the callers of the region. The other threads' samples get
 * those of its last sample there, so that the whole team has the same call paths. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_ESTIMATES_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_ESTIMATES_H

#include "analyzer/analyses/graph/extract/builder.h"
#include "analyzer/model/untraced.h"

struct estimates {
	struct builder *builder;
	struct untraced_reader *untraced;
	struct map callers; /* of struct place_child, by the task and the parallel region's place */
};

void estimates_start(struct estimates *estimates, struct builder *builder);

/* The row's links are the functions of the call stack and their lines, the innermost first. */
void estimates_take_sample(struct estimates *estimates, struct built_row *row);

/* Takes an event for which untraced_report_has holds. */
void estimates_take_untraced(struct estimates *estimates, struct built_row *row, const struct trace_record *event);

#endif
