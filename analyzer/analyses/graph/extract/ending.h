/* ending.h: closes the graph at the end of the window, and decides whether the trace can support it. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_ENDING_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_ENDING_H

#include "analyzer/analyses/graph/extract/mpi/mpi_calls.h"

void ending_close(struct builder *builder, const struct mpi_calls *mpi);

#endif
