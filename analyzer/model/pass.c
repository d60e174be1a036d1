#include "analyzer/model/pass.h"

#include "analyzer/model/clipper.h"
#include "analyzer/model/index/indexer.h"
#include "analyzer/model/start_up.h"
#include "analyzer/read/reader.h"

/* An index saves little on a long window, so none is made for one. */
static void find_index(struct trace *trace)
{
	struct time_window span = trace_span(trace);
	if (trace->index || !index_is_worthwhile(trace))
		return;
	index_open(trace);
	if (!trace->index && span.to - span.from < trace->duration / 2)
		indexer_make(trace, NULL);
}

bool pass_read(struct trace *trace, record_visitor *visit, void *context)
{
	if (trace->ends_at_finalize)
		return start_up_read(trace, visit, context);
	bool is_whole = trace_window_is_whole(trace);
	/* In a damaged trace, the clipper leaves the frames whose exits were lost. */
	if (is_whole && !trace->damage->len)
		return reader_read(trace, visit, context);

	uint64_t duration = trace->duration;
	guint damage = trace->damage->len;
	if (!is_whole)
		find_index(trace);
	if (trace->index)
		reader_check_window(trace);
	if (trace->duration != duration || trace->damage->len != damage)
		return false;

	struct clipper *clipper = clipper_new(trace, visit, context);
	bool is_final = true;
	if (trace->index)
		index_read(trace->index, clipper_skip_ahead(clipper, trace->index),
		           index_after(trace->index, trace->window.to), trace->window.to, trace->filter, clipper_add,
		           clipper);
	else
		is_final = reader_read(trace, clipper_add, clipper);
	clipper_finish(clipper);
	return is_final;
}
