#include "analyzer/analyses/graph/extract/mpi/unlinked.h"

enum { SENDS_KEPT = 32 };

struct recent_sends {
	uint64_t count;
	struct sent_message ring[SENDS_KEPT];
};

void unlinked_start(struct unlinked *unlinked, struct messages *messages)
{
	const struct builder *builder = messages->builder;
	*unlinked = (struct unlinked){messages,
	                              .sends = model_alloc(builder->model, builder->trace->row_count * sizeof(void *))};
}

void unlinked_enter(struct unlinked *unlinked, struct built_row *row, int64_t call)
{
	if (!(call_traits(call) & CALL_MEETS))
		return;
	if (!unlinked->entries[call])
		unlinked->entries[call] = builder_open(unlinked->messages->builder, row, 0);
	builder_arrive(unlinked->messages->builder, row, unlinked->entries[call], 0);
}

static void keep_sends(struct unlinked *unlinked, const struct built_row *row)
{
	struct recent_sends **sends = &unlinked->sends[row->index];
	ARRAY_EACH (send, unlinked->messages->rows[row->index].sent) {
		*sends = *sends ? *sends : model_alloc(unlinked->messages->builder->model, sizeof **sends);
		(*sends)->ring[(*sends)->count++ % SENDS_KEPT] = *send;
	}
}

void unlinked_leave(struct unlinked *unlinked, struct built_row *row, int64_t call)
{
	struct messages *messages = unlinked->messages;
	const struct recent_sends *sends = unlinked->sends[row->index];
	uint32_t traits = call_traits(call);
	if (traits & CALL_MEETS)
		builder_add_edge(messages->builder, row, unlinked->entries[call],
		                 op_edge(WAIT_COLLECTIVE, OP_REAL | OP_REMOTE, 1, 0));
	if (!(traits & (CALL_COMPLETES_SEND | CALL_BUFFERS)))
		keep_sends(unlinked, row);
	if (!sends || (traits & (CALL_ENDS_POLLING | CALL_RECEIVES | CALL_PROBES)) != CALL_ENDS_POLLING)
		return;
	builder_flush(messages->builder, row);
	if (row->now >= builder_ready(messages->builder, row) + EVIDENT_WAIT_NS)
		for (uint64_t i = 0; i < MIN(sends->count, SENDS_KEPT); i++)
			messages_depend_on_posting(messages, row, &sends->ring[i], RENDEZVOUS_UNLIKELY);
}
