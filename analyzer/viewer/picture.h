/* picture.h: a window of a view as columns and lanes, each summed from all its records.
 *
 * A picture is a line of JSON, then varints. Column i lasts from edges[i] until edges[i + 1]; lane k sums `rowsPerLane` rows
 * from `firstRow` + k * `rowsPerLane`. Each lane has cells until its columns are used up:
 *
 *     cell = (2 * columns + begins)  count  count * (index in `values`, time)
 *
 * Nothing changes within a cell of several columns. `begins` says that an interval begins in it. A counter's three values
 * are the time counted, the increase and the decrease, both in `unit`s. `messages` has six numbers for each: sent, received,
 * sender, receiver, size and tag; they are `messageShare` of those in view. Only a quick picture can lack `isFinal`: it is then
 * coarser than was asked for, or has no lanes. */
#ifndef ANALYZER_VIEWER_PICTURE_H
#define ANALYZER_VIEWER_PICTURE_H

#include <stdio.h>

#include "analyzer/viewer/plan.h"

/* What a quick picture may cost, in steps of the index. */
enum { QUICK_STEPS = 48 };

/* The index's checkpoints must have the view's frames. A counter's pyramid must have the counter, or be empty. */
void picture_write(struct pyramid *pyramid, const struct picture_request *request, FILE *file);

/* The answer to a quick request that cannot be answered quickly. */
void picture_write_none(const struct picture_request *request, FILE *file);

#endif
