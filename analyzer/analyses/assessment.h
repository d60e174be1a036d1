/* assessment.h: all that `efficiency` and `report` say about a trace. */
#ifndef ANALYZER_ANALYSES_ASSESSMENT_H
#define ANALYZER_ANALYSES_ASSESSMENT_H

#include "analyzer/analyses/metrics.h"

struct assessment {
	struct metrics metrics;
	struct table findings;
	GPtrArray *caveats;
};

/* Ends and frees the usage. */
struct assessment assessment_make(struct usage *usage);
void assessment_clear(struct assessment *assessment);

/* One JSON object, whose figures are a row of a metrics_table. */
void assessment_write_json(const struct assessment *assessment, const struct table *figures, size_t row, FILE *file);

/* The caveats, and then the findings. */
void assessment_write_text(const struct assessment *assessment, FILE *file);

#endif
