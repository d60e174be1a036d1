/* efficiency.h: all that `efficiency` and `report` say about a trace. */
#ifndef ANALYZER_WRITE_EFFICIENCY_H
#define ANALYZER_WRITE_EFFICIENCY_H

#include "analyzer/analyses/efficiency/metrics.h"

struct efficiency {
	struct metrics metrics;
	struct table findings;
	const char *withheld;     /* NULL, or a sentence on why there are no findings */
	const char *scaling_loss; /* NULL, or a sentence on which factors fall in a series */
	GPtrArray *caveats;
	GPtrArray *hang; /* sentences on where a job that was cut short had stopped */
};

struct graph;
struct series;

struct efficiency_options {
	bool whole;                  /* start-up is not left out */
	struct named_region *region; /* NULL for all the time */
	/* May be NULL. It gets the graph of dependencies, which may be withheld, while the trace's window is the graph's. */
	void (*use_graph)(void *context, const struct graph *graph);
	void *context;
	struct series *series; /* for efficiency_analyse_series */
};

/* Makes a pass of its own. The trace's window is afterwards what it was. */
struct efficiency efficiency_analyse(struct trace *trace, struct efficiency_options options);

/* Fills a result for each trace. The findings of the others include what has grown since the one with the fewest threads.
 * `regions` is NULL, or has one for each trace. */
void efficiency_analyse_series(struct trace *const *traces, struct named_region *const *regions, size_t count,
                               bool whole, enum scaling scaling, struct efficiency *results);

void efficiency_clear(struct efficiency *efficiency);

/* Writes one JSON object. Its figures are the given row of a metrics_table. */
void efficiency_write_json(const struct efficiency *efficiency, const struct table *figures, size_t row, FILE *file);

/* The caveats, and then the findings. */
void efficiency_write_text(const struct efficiency *efficiency, FILE *file);

#endif
