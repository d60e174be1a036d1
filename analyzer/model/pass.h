/* pass.h: one pass over the window of a trace. Each function exits if the window starts after the trace has ended. */
#ifndef ANALYZER_MODEL_PASS_H
#define ANALYZER_MODEL_PASS_H

#include "analyzer/model/model.h"

/* Hands over the window's records, as clipper.h describes. False if the reading must be repeated; see reader_read. */
bool pass_read(struct trace *trace, record_visitor *visit, void *context);

/* Runs a model over the window. The loop's body runs again, with a new model, if the reading must be repeated:
 *
 *     g_autoptr(Model) model = NULL;
 *     while (pass_needs_visitors(trace, &model))
 *             result = analysis_attach(model);
 */
static inline bool pass_needs_visitors(struct trace *trace, struct model **model)
{
	if (*model && pass_read(trace, model_replay, *model)) {
		model_finish(*model);
		return false;
	}
	g_clear_pointer(model, model_free);
	*model = model_new(trace);
	return true;
}

#endif
