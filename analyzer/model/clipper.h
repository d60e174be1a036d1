/* clipper.h: makes the records of a window stand on their own.
 *
 * States are cut to the window. What was entered before it, or set and not yet changed, is stated again at its start,
 * and what is open at its end is left there. A message is kept if it is sent within the window. Times do not change. */
#ifndef ANALYZER_MODEL_CLIPPER_H
#define ANALYZER_MODEL_CLIPPER_H

#include "analyzer/read/trace.h"

/* The window is the trace's span. */
struct clipper *clipper_new(const struct trace *trace, record_visitor *visit, void *context);

/* A record_visitor. */
void clipper_add(void *clipper, const struct trace_record *records, size_t count);

/* Leaves what is open, and frees the clipper. */
void clipper_finish(struct clipper *clipper);

#endif
