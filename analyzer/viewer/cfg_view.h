/* cfg_view.h: a window of a Paraver configuration, evaluated once and kept in a temporary file.
 *
 * Its functions may depend on the whole past, so it cannot start at a checkpoint. Each object's intervals are the leaves of a
 * tree, whose nodes have the sums of what lies below them. A picture opens only the nodes that an edge of a column cuts. */
#ifndef ANALYZER_VIEWER_CFG_VIEW_H
#define ANALYZER_VIEWER_CFG_VIEW_H

#include "analyzer/analyses/cfg/configuration.h"
#include "analyzer/model/index/blob.h"
#include "analyzer/viewer/tally.h"

/* The type of a view's values in a tally, unless they are states. */
enum { CFG_VIEW_TYPE = 1 };

struct cfg_view {
	const struct trace *trace;
	const struct cfg_window *window;
	char name[24];     /* "cfg:N" for codes, or "cfg-amount:N" */
	GPtrArray *labels; /* of the codes that occur */
	bool has_amounts;  /* else codes */
	double largest;    /* of the values' magnitudes */
	struct map codes;  /* those that occur, as minor keys */
	struct blob_file file;
	struct blob *roots; /* for each object */
	uint32_t *holders;  /* each row's object */
};

struct cfg_views {
	ARRAY(struct cfg_file) files;
	ARRAY(struct cfg_view) views;
};

/* Reads the files, whose list ends with NULL or is NULL. Each gives its timeline, or the windows of its tables. Exits if one is
 * malformed. */
struct cfg_views cfg_views_read(char *const *paths, const struct trace *trace);

/* Makes a pass over the trace for each file. */
void cfg_views_evaluate(struct cfg_views *views, struct trace *trace);
void cfg_views_clear(struct cfg_views *views);

/* Adds the time within the grid to a tally. A row shows the object that holds it. Amounts are added as a counter's readings,
 * whose rate times the result is the value. */
double cfg_view_draw(const struct cfg_view *view, struct tally *tally, const struct time_grid *grid,
                     struct lane_range lanes);

struct cfg_interval {
	uint64_t begin, end;
	double value;
};

/* The value is 0 beyond the trace's end. */
struct cfg_interval cfg_view_at(const struct cfg_view *view, uint32_t row, uint64_t time);

/* A value's label, or else its number. The caller frees it. */
char *cfg_view_label(const struct cfg_view *view, double value);

/* 0 for a state, as in other views; else CFG_VIEW_TYPE. */
uint32_t cfg_view_type(const struct cfg_view *view);

#endif
