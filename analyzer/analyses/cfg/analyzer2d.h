/* analyzer2d.h: a configuration's table: a statistic of a data window, by object and by the value of a control window. */
#ifndef ANALYZER_ANALYSES_CFG_ANALYZER2D_H
#define ANALYZER_ANALYSES_CFG_ANALYZER2D_H

#include "analyzer/analyses/cfg/cursor.h"

/* The part of the trace's span that a window shows. */
struct time_window cfg_window_span(const struct trace *trace, const struct cfg_window *window);

/* Values from `from` and below `to`; the last bin of an axis has `to` as well. If they are equal, the bin is of one code. */
struct cfg_bin {
	double from, to;
};

struct cfg_cell {
	uint32_t object;
	struct cfg_bin plane, column; /* for a statistic of messages, the column is the partner's number, from 1 */
	double value;
};

/* Visits the cells that have any time, by object, then plane, then column. */
void analyzer2d_evaluate(const struct cfg_input *input, const struct cfg_table *table,
                         void (*visit)(void *context, const struct cfg_cell *cell), void *context);

#endif
