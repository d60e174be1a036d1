/* efficiency.h: all that `efficiency` and `report` say about a trace. */
#ifndef ANALYZER_WRITE_EFFICIENCY_H
#define ANALYZER_WRITE_EFFICIENCY_H

#include "analyzer/analyses/efficiency/metrics.h"

struct efficiency {
	struct metrics metrics;
	struct table findings;
	GPtrArray *caveats;
};

struct efficiency efficiency_compute(const struct time_use *use);
void efficiency_clear(struct efficiency *efficiency);

/* Writes one JSON object. Its figures are the given row of a metrics_table. */
void efficiency_write_json(const struct efficiency *efficiency, const struct table *figures, size_t row, FILE *file);

/* The caveats, and then the findings. */
void efficiency_write_text(const struct efficiency *efficiency, FILE *file);

#endif
