/* lanes.h: rows, summed in powers of two so that they fit a picture. */
#ifndef ANALYZER_VIEWER_LANES_H
#define ANALYZER_VIEWER_LANES_H

#include "analyzer/model/checkpoint.h"

/* Lane k sums the rows from (first + k) << shift until the next lane's. */
struct lane_range {
	uint32_t first, count, shift;
};

/* A row's lane; not below `count` if it has none. */
static inline uint32_t lane_of_row(struct lane_range lanes, uint32_t row)
{
	return (row >> lanes.shift) - lanes.first;
}

static inline struct lane_range lanes_of_shift(struct row_range rows, uint32_t shift)
{
	uint32_t first = rows.first >> shift, last = (rows.first + rows.count - 1) >> shift;
	return (struct lane_range){first, last - first + 1, shift};
}

/* The same with the least shift that gives at most `most` lanes, or one more if the rows start within a lane. */
static inline struct lane_range lanes_for_rows(struct row_range rows, uint32_t most)
{
	uint32_t shift = 0;
	while ((uint64_t)most << shift < rows.count)
		shift++;
	return lanes_of_shift(rows, shift);
}

#endif
