/* pyramid.h: the part of an index from which a long window is drawn without reading its records.
 *
 * A tile has the tallies of the records between two checkpoints, in a few hundred cells. A cell's length is a power of two,
 * and its edges are multiples of that, or the tile's own. The leaves cover the trace, and each tile of a higher level sums
 * PYRAMID_FAN_OUT of the level below. Tiles are divided by bytes, not by time, so that dense stretches get short cells. */
#ifndef ANALYZER_VIEWER_PYRAMID_H
#define ANALYZER_VIEWER_PYRAMID_H

#include "analyzer/model/index/index.h"
#include "analyzer/viewer/tally.h"

enum { PYRAMID_FAN_OUT = 4, PYRAMID_MAX_VIEWS = 6 };

/* What a pyramid sums. It has no padding. */
struct pyramid_shape {
	struct lane_range lanes;
	uint32_t view_count;
	struct pyramid_view {
		uint32_t kind, type, row;
	} views[PYRAMID_MAX_VIEWS];
};

/* The view's place in the shape, or -1. */
int pyramid_find_view(const struct pyramid_shape *shape, const struct view_options *view);

struct pyramid_tile {
	uint32_t first, last;              /* checkpoints */
	uint32_t first_child, child_count; /* tiles */
	uint32_t is_stored;                /* else it had no room for tallies and messages */
	uint32_t cell_shift;               /* a cell's length is 2 to the power of this */
	uint64_t message_halvings;
	struct blob tallies[PYRAMID_MAX_VIEWS], messages;

	/* A counter's readings that end in the tile and are early. They are not in its tally. */
	struct blob early_readings;
	uint64_t earliest_reading; /* UINT64_MAX if there is none */
};

struct pyramid {
	struct trace_index *index;
	struct pyramid_shape shape;
	struct map values;
	ARRAY(struct pyramid_tile) tiles; /* level by level, from the leaves up */
	uint64_t first_root;              /* the tiles from this one on have no parent */
	ARRAY(uint64_t) last_receives;    /* of the messages that are sent in each segment of the index */
};

/* Whether a counter's reading may be missed by a reading of the trace that starts with the tile. */
static inline bool pyramid_is_early(const struct trace_index *index, const struct pyramid_tile *tile,
                                    const struct view_interval *reading)
{
	return tile->first && reading->begin <= index_time(index, tile->first);
}

#define BYTES_EACH(type, item, bytes)                                                              \
	for (const type *item = g_bytes_get_data(bytes, NULL),                                     \
	                *item##_end = item ? item + g_bytes_get_size(bytes) / sizeof *item : NULL; \
	     item != item##_end; item++)

/* Stores all but the tiles' own blobs, and returns what the index's `extra` must be. */
struct blob pyramid_save(const struct pyramid *pyramid);

/* Makes a pyramid of one leaf that is not stored, so that all must be read from the trace. It borrows the index. */
void pyramid_start_empty(struct pyramid *pyramid, struct trace_index *index);

/* False, with an empty pyramid, if the index has no whole one. */
bool pyramid_load(struct pyramid *pyramid, struct trace_index *index);

void pyramid_clear(struct pyramid *pyramid);

#endif
