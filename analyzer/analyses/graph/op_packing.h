/* op_packing.h: a page of operations in two fifths of its bytes, for the temporary file. The low 16 bits of an
 * operation's time, or else of its subject, are kept as they are. The rest is its form, of which most pages have few. */
#ifndef ANALYZER_ANALYSES_GRAPH_OP_PACKING_H
#define ANALYZER_ANALYSES_GRAPH_OP_PACKING_H

#include "analyzer/analyses/graph/scratch.h"

extern const struct scratch_packing op_packing;

#endif
