#include "analyzer/model/pass.h"

#include "analyzer/model/clipper.h"
#include "analyzer/model/start_up.h"
#include "analyzer/read/reader.h"

bool pass_read(struct trace *trace, record_visitor *visit, void *context)
{
	if (trace->ends_at_finalize)
		return start_up_read(trace, visit, context);
	/* In a damaged trace, the clipper leaves the frames whose exits were lost. */
	if (!trace->window.from && trace->window.to == UINT64_MAX && !trace->damage->len)
		return reader_read(trace, visit, context);
	struct clipper *clipper = clipper_new(trace, visit, context);
	bool is_final = reader_read(trace, clipper_add, clipper);
	clipper_finish(clipper);
	return is_final;
}
