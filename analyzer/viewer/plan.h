/* plan.h: which tiles of a pyramid a picture can use, and which stretches of the trace must be read for the rest. */
#ifndef ANALYZER_VIEWER_PLAN_H
#define ANALYZER_VIEWER_PLAN_H

#include "analyzer/viewer/pyramid.h"

struct picture_request {
	struct view_options view;
	struct time_window window;
	struct row_range rows; /* of the view */
	uint32_t columns, most_lanes;
	bool is_quick, has_messages;
	const struct cfg_view
		*configured; /* if not NULL, it gives the cells. `view` is then the states, and gives only messages */
};

enum part_source { FROM_TILE, FROM_RECORDS, FROM_EARLY_READINGS };

struct plan_part {
	const struct pyramid_tile *tile;
	enum part_source source;
	uint32_t first, last; /* checkpoints */
};

struct picture_plan {
	const struct pyramid *pyramid;
	const struct picture_request *request;
	int view;                      /* its place in the pyramid's shape, or -1 if no tile can be used */
	struct lane_range lanes;       /* those of the picture */
	ARRAY(struct plan_part) parts; /* in order of time */
	uint64_t cost;                 /* of reading the records, in bytes of plain text that would take as long */
	bool is_coarse;                /* it has fewer columns or lanes than were asked for */
};

/* With `may_be_coarse`, it reads no records that some tile has. The caller frees the parts. */
struct picture_plan plan_make(const struct pyramid *pyramid, const struct picture_request *request, bool may_be_coarse);

/* What it costs to read the records between two checkpoints. */
uint64_t plan_cost(const struct trace_index *index, size_t first, size_t last);

/* Divides the window into columns. An edge within a tile moves to the nearest of the tile's own. */
void plan_grid(const struct picture_plan *plan, struct time_grid *grid);

#endif
