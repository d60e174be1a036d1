/* attach.h: makes the graph of a trace's window. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_ATTACH_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_ATTACH_H

#include "analyzer/analyses/graph/graph.h"
#include "analyzer/model/model.h"

/* The model owns the result, which is complete when the model has finished. If it is withheld, it must not be walked.
 * A caller may take the graph over, by copying it and leaving zeros. */
struct graph *graph_attach(struct model *model);

#endif
