/* pass.h: one pass over the window of a trace. Each function exits if the window starts after the trace has ended. */
#ifndef ANALYZER_MODEL_PASS_H
#define ANALYZER_MODEL_PASS_H

#include "analyzer/model/model.h"

/* Runs a model over the window, and returns it finished. `add_visitors` is called for a new model if the reading must be
 * repeated, so it must also reset whatever the visitors gather outside themselves. */
struct model *pass_run(struct trace *trace, void (*add_visitors)(struct model *model, void *context), void *context);

/* Hands over the window's records, as clipper.h describes. False if the reading must be repeated; see reader_read. */
bool pass_read(struct trace *trace, record_visitor *visit, void *context);

#endif
