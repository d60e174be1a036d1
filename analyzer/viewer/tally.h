/* tally.h: how long each value lasts in each cell of a grid of time, for several lanes. A lane is a row, or the sum of several.
 *
 * A lane is a log of changes, which does not depend on the grid. So it can be stored, and later be added to a tally whose
 * edges are some of its own. An interval takes at most two entries, however many cells it covers. */
#ifndef ANALYZER_VIEWER_TALLY_H
#define ANALYZER_VIEWER_TALLY_H

#include "analyzer/analyses/view.h"
#include "analyzer/viewer/lanes.h"
#include "base/map.h"

enum { GRID_MAX_CELLS = 8192 };

/* Cell i lasts from edges[i] until edges[i + 1], which is later. */
struct time_grid {
	uint32_t count;
	double scale;
	uint64_t edges[GRID_MAX_CELLS + 1];
	uint16_t first_cells[GRID_MAX_CELLS + 1]; /* of each of `count` equal parts of the grid's time */
};

/* Call after setting `count` and `edges`. */
void time_grid_prepare(struct time_grid *grid);

/* The first indexes of a map of values. A counter's "times" are those of TALLY_COUNTED, and amounts for the next two. */
enum { TALLY_OTHERS, TALLY_COUNTED, TALLY_INCREASE, TALLY_DECREASE, TALLY_FIRST_VALUE };

/* A map of keys alone, by type and value. What it has no room for counts as TALLY_OTHERS. */
struct map tally_values(void);

/* Borrows the grid and the values, which several tallies may share. */
struct tally *tally_new(struct time_grid *grid, struct map *values, struct lane_range lanes, enum view_kind kind);
void tally_free(struct tally *tally);

/* Sets the time that counts, which must lie within the grid. Call before adding, and again whenever the grid has changed. */
void tally_clip(struct tally *tally, struct time_window clip);

/* A view's `visit`. */
void tally_add(void *tally, const struct view_interval *interval);

/* Adds an interval that several rows of its lane have. */
void tally_add_rows(struct tally *tally, const struct view_interval *interval, uint32_t rows);

/* Adds a counter's reading, whose amount is spread evenly over its time. The amount is that of so many rows of its lane. */
void tally_add_reading(struct tally *tally, const struct view_interval *reading, uint32_t rows);

/* Empties all lanes. */
void tally_reset(struct tally *tally);

/* Call before the grid changes, and before tally_read. */
void tally_settle(struct tally *tally);

/* Appends all lanes to `packed`, or nothing if all are empty. */
void tally_pack(struct tally *tally, struct bytes *packed);

/* Adds a packed tally that has the same values. Its lanes must not have more rows than this one's. */
void tally_add_packed(struct tally *tally, GBytes *packed, struct lane_range lanes);

struct tally_time {
	uint32_t value;
	uint64_t time;
};

/* Gets a lane from left to right, in stretches of cells in which nothing changes. `begins` is whether an interval does. */
typedef void tally_visitor(void *context, uint32_t cells, bool begins, const struct tally_time *times, size_t count);

/* Empties the lane. */
void tally_read(struct tally *tally, uint32_t lane, tally_visitor *visit, void *context);

#endif
