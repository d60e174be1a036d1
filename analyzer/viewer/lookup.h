/* lookup.h: what a row is doing at one time, with the start and end of each frame, however far away they lie. */
#ifndef ANALYZER_VIEWER_LOOKUP_H
#define ANALYZER_VIEWER_LOOKUP_H

#include <stdio.h>

#include "analyzer/viewer/cfg_view.h"

/* Writes JSON: the view's open frames from the outermost on, or the state, or the counter's reading.
 * The index's checkpoints must have the view's frames. */
void lookup_write(const struct trace_index *index, const struct view_options *view, uint32_t row, uint64_t time,
                  FILE *file);

/* The same for a configuration's view, which has one interval or none. */
void lookup_write_configured(const struct cfg_view *view, uint32_t row, uint64_t time, FILE *file);

#endif
