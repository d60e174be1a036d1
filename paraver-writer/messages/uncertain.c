#include "paraver-writer/messages/uncertain.h"

#include <stdlib.h>
#include <string.h>

#include "paraver-writer/messages/end_reader.h"

/* The words of a sorter's item. A record that makes a message uncertain sorts next to the one that resolves it. */
enum { WORD_HEAD, WORD_COMMUNICATOR, WORD_TAG, WORD_ORDER, WORD_RAISED };

/* The key of a search. A cancelled send is identified by its order, which is stored in place of the tag. */
static struct spool_uncertain channel_of(uint32_t flags, uint32_t peer, uint64_t communicator, uint64_t order,
                                         uint64_t tag)
{
	return (struct spool_uncertain){spool_word(OP_UNCERTAIN, flags & (UNCERTAIN_SEND | UNCERTAIN_VOID), peer),
	                                communicator, order, flags & UNCERTAIN_VOID ? order : tag};
}

static void sort_row(struct sorter *sorter, struct run *run, struct spooled_process *process,
                     const struct spooled_row *row)
{
	struct end_reader reader;
	end_reader_open(&reader, run, process, row);
	/* A receive that comes after damage is not matched, so it resolves nothing. */
	bool intact = true;
	for (const uint64_t *words; (words = end_reader_next(&reader));) {
		if (spool_operation(*words) == OP_RECEIVE)
			intact &= ((const struct spool_message *)words)->physical <= process->intact_until;
		if (spool_operation(*words) != OP_UNCERTAIN)
			continue;
		const struct spool_uncertain *doubt = (const void *)words;
		uint32_t flags = spool_argument(doubt->head);
		struct spool_uncertain channel =
			channel_of(flags, spool_high(doubt->head), doubt->communicator, doubt->order, doubt->tag);
		if (intact || flags & UNCERTAIN_OPEN)
			*sorter_add(sorter) = (struct sorter_item){{channel.head, channel.communicator, channel.tag,
			                                            channel.order, flags & UNCERTAIN_OPEN}};
	}
	end_reader_close(&reader);
}

static int compare_channels(const void *left, const void *right)
{
	const struct spool_uncertain *a = left, *b = right;
	if (a->head != b->head)
		return a->head < b->head ? -1 : 1;
	if (a->communicator != b->communicator)
		return a->communicator < b->communicator ? -1 : 1;
	return (a->tag > b->tag) - (a->tag < b->tag);
}

void uncertain_gather(struct uncertain_channels *uncertain, struct run *run, struct spooled_process *process)
{
	uncertain->open.count = 0;
	if (!process->unresolved_records && !process->damage)
		return;
	struct sorter *sorter = &uncertain->sorter;
	sorter_open(sorter, &run->worker.sorting);
	ARRAY_EACH (row, process->rows)
		sort_row(sorter, run, process, row);
	sorter_rewind(sorter);

	for (const struct sorter_item *item; (item = sorter_peek(sorter));) {
		const struct sorter_item first = *item;
		int64_t balance = 0;
		for (; (item = sorter_peek(sorter)) && !memcmp(item, &first, WORD_RAISED * sizeof(uint64_t));
		     sorter_pop(sorter))
			balance += item->words[WORD_RAISED] ? 1 : -1;
		struct spool_uncertain doubt = {first.words[WORD_HEAD], first.words[WORD_COMMUNICATOR],
		                                first.words[WORD_ORDER], first.words[WORD_TAG]};
		size_t count = uncertain->open.count;
		if (balance > 0 && (!count || compare_channels(&uncertain->open.items[count - 1], &doubt)))
			*WORKER_ADD(&run->worker, uncertain->open) = doubt;
	}
	sorter_close(sorter);
}

static bool follows_unknown(const struct uncertain_channels *uncertain, const struct spool_message *end, uint32_t flags,
                            uint32_t peer, uint32_t tag)
{
	struct spool_uncertain channel =
		channel_of(flags | (spool_operation(end->head) == OP_SEND ? UNCERTAIN_SEND : 0), peer,
	                   end->communicator, end->order, tag);
	const struct spool_uncertain *doubt =
		bsearch(&channel, uncertain->open.items, uncertain->open.count, sizeof channel, compare_channels);
	return doubt && doubt->order <= end->order;
}

bool uncertain_covers(const struct uncertain_channels *uncertain, const struct spool_message *end)
{
	uint32_t peer = spool_high(end->head), tag = (uint32_t)end->tag;
	return uncertain->open.count &&
	       (follows_unknown(uncertain, end, 0, peer, tag) || follows_unknown(uncertain, end, 0, SPOOL_ANY, tag) ||
	        follows_unknown(uncertain, end, 0, peer, SPOOL_ANY) ||
	        follows_unknown(uncertain, end, 0, SPOOL_ANY, SPOOL_ANY));
}

bool uncertain_is_cancelled(const struct uncertain_channels *uncertain, const struct spool_message *end)
{
	return uncertain->open.count && follows_unknown(uncertain, end, UNCERTAIN_VOID, spool_high(end->head), 0);
}
