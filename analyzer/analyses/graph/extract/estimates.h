/* estimates.h: gives each sample, and each throttled function's time, a place within the row's. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_ESTIMATES_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_ESTIMATES_H

#include "analyzer/analyses/graph/extract/builder.h"
#include "analyzer/model/untraced.h"

/* The row's links are the functions of the call stack and their lines, the innermost first. */
void estimates_take_sample(struct builder *builder, struct built_row *row);

void estimates_take_untraced(struct builder *builder, struct built_row *row, const struct untraced_report *report);

#endif
