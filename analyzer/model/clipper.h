/* clipper.h: makes the records of a window stand on their own.
 *
 * States are cut to the window. Frames that are open at its start, and values that still hold, are entered again there.
 * Frames that are open at its end are left there. A message is kept if it is sent within the window. Times do not change. */
#ifndef ANALYZER_MODEL_CLIPPER_H
#define ANALYZER_MODEL_CLIPPER_H

#include "analyzer/read/trace.h"

/* The window is the trace's span. */
struct clipper *clipper_new(const struct trace *trace, record_visitor *visit, void *context);

/* Takes the state of the last checkpoint before the window. Returns the checkpoint at which its records must start. */
size_t clipper_skip_ahead(struct clipper *clipper, const struct trace_index *index);

/* A record_visitor. */
void clipper_add(void *clipper, const struct trace_record *records, size_t count);

/* Leaves the open frames, and frees the clipper. */
void clipper_finish(struct clipper *clipper);

/* In place of clipper_finish. Leaves the frames open. */
void clipper_free(struct clipper *clipper);

#endif
