/* devices.h: the edges between a host and its devices. A command waits for the call that enqueued it and for the command
 * before it in its queue. A host call that waits does so for the command of its task that ended last. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_THREADS_DEVICES_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_THREADS_DEVICES_H

#include "analyzer/analyses/graph/extract/builder.h"

struct devices {
	struct builder *builder;
	struct device_launches *launches; /* for each row */
	uint32_t *last_end;               /* for each task, a point */
};

void devices_start(struct devices *devices, struct builder *builder);

/* A line from a host's call to its command. */
void devices_launch(struct devices *devices, const struct trace_record *record);

void devices_begin_command(struct devices *devices, struct built_row *row);
void devices_end_command(struct devices *devices, struct built_row *row);
void devices_leave_call(struct devices *devices, struct built_row *row);

#endif
