#include "analyzer/analyses/graph/extract/mpi/epochs.h"

enum { MAX_SIGNALS = 1 << 18, SIGNAL_TRAITS = CALL_EXPOSES | CALL_ENDS_ACCESS | CALL_UNLOCKS };

/* The last call with one of those traits that one task has made for another. */
struct epoch_signal {
	struct map_key key;
	uint32_t point;
};

void epochs_start(struct epochs *epochs, struct messages *messages)
{
	*epochs =
		(struct epochs){messages, MAP_WITH(&messages->builder->model->pool, struct epoch_signal, MAX_SIGNALS)};
}

/* An unlock is for whoever locks the target next. */
static uint64_t pair_of(uint32_t trait, uint32_t from, uint32_t to)
{
	return (uint64_t)(trait == CALL_UNLOCKS ? 0 : from) << 32 | to;
}

static uint32_t last_signal(const struct epochs *epochs, uint32_t trait, uint32_t from, uint32_t to)
{
	const struct epoch_signal *signal = map_find(&epochs->signals, trait, pair_of(trait, from, to));
	return signal ? signal->point : NO_POINT;
}

static uint32_t linked_peer(const struct builder *builder, const struct built_row *row, const struct frame_link *link)
{
	return link->type == TYPE_MPI_PEER ? builder_peer(builder, row, link->value) : NO_TASK;
}

void epochs_signal(struct epochs *epochs, struct built_row *row)
{
	struct builder *builder = epochs->messages->builder;
	uint32_t trait = epochs->messages->rows[row->index].traits & SIGNAL_TRAITS;
	if (!trait)
		return;
	uint32_t point = messages_entry_point(epochs->messages, row);
	ARRAY_EACH (link, row->links) {
		uint32_t peer = linked_peer(builder, row, link);
		struct epoch_signal *signal =
			peer != NO_TASK ? map_get(&epochs->signals, trait, pair_of(trait, row->task, peer)) : NULL;
		if (signal && builder_time(builder, point) >= builder_time(builder, signal->point))
			builder_replace(builder, &signal->point, builder_hold(builder, point));
	}
}

static void depend_on_peer(struct epochs *epochs, struct built_row *row, uint32_t traits, uint32_t peer)
{
	struct builder *builder = epochs->messages->builder;
	uint32_t signal =
		last_signal(epochs, traits & CALL_ENDS_EXPOSURE ? CALL_ENDS_ACCESS : CALL_EXPOSES, peer, row->task);
	uint32_t unlock = last_signal(epochs, CALL_UNLOCKS, row->task, peer);
	builder_flush(builder, row);
	if (traits & (CALL_ENDS_ACCESS | CALL_ENDS_EXPOSURE) || builder_time(builder, signal) > row->written)
		builder_add_edge(builder, row, signal, op_edge(WAIT_COLLECTIVE, OP_REAL | OP_REMOTE, 1, 0));
	if (builder_explains(builder, row, builder_time(builder, unlock), 0))
		builder_depend(builder, row, unlock, WAIT_LOCK);
	progress_need(epochs->messages->progress, builder->trace->tasks[peer].first_row, 0);
}

void epochs_leave(struct epochs *epochs, struct built_row *row)
{
	uint32_t traits = epochs->messages->rows[row->index].traits;
	epochs_signal(epochs, row);
	ARRAY_EACH (link, row->links) {
		uint32_t peer = linked_peer(epochs->messages->builder, row, link);
		if (peer != NO_TASK && !(traits & CALL_EXPOSES))
			depend_on_peer(epochs, row, traits, peer);
	}
}
