/* graph_command.h: what `path` and `whatif` share. */
#ifndef ANALYZER_COMMANDS_GRAPH_COMMAND_H
#define ANALYZER_COMMANDS_GRAPH_COMMAND_H

#include "analyzer/analyses/graph/extract/attach.h"
#include "analyzer/commands/command.h"
#include "analyzer/model/pass.h"
#include "analyzer/model/start_up.h"
#include "analyzer/read/trace_file.h"

enum { GRAPH_COMMAND_TAKES = TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW | TAKES_WHOLE };

/* Sets `model`, which owns the graph. NULL after saying why the trace has no `result`, such as "prediction". */
static inline const struct graph *graph_command_read(struct trace *trace, const struct command_arguments *arguments,
                                                     struct model **model, const char *result)
{
	const struct graph *graph = NULL;
	if (!arguments->whole)
		start_up_skip(trace);
	while (pass_needs_visitors(trace, model))
		graph = graph_attach(*model);
	if (graph->withheld)
		tool_say("%s gives no %s, because %s.", trace->path, result, graph->withheld);
	for (guint i = 0; i < trace->notes->len && !graph->withheld; i++)
		if (trace_note_warns(trace->notes->pdata[i]))
			tool_say("read with care: %s.", (const char *)trace->notes->pdata[i]);
	return graph->withheld ? NULL : graph;
}

#endif
