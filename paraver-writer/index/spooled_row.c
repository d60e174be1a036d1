#include "paraver-writer/index/spooled_row.h"

static void add_synthetic(struct worker *worker, struct spooled_row *row, uint64_t word)
{
	struct row_extent last =
		row->extents.count ? row->extents.items[row->extents.count - 1] : (struct row_extent){0};
	if (last.place != PLACE_SYNTHETIC || last.offset + sizeof word * last.words != row->synthetic.count)
		*WORKER_ADD(worker, row->extents) =
			(struct row_extent){.offset = row->synthetic.count, .place = PLACE_SYNTHETIC};
	row->extents.items[row->extents.count - 1].words++;
	bytes_append(&worker->allocator, &row->synthetic, &word, sizeof word);
}

static void make_event(struct worker *worker, struct spooled_row *row, uint64_t ticks, enum spool_operation operation,
                       uint32_t argument)
{
	add_synthetic(worker, row, spool_word(OP_BASE, 0, 0));
	add_synthetic(worker, row, ticks);
	add_synthetic(worker, row, spool_word(operation, argument, 0));
}

static void cut(struct worker *worker, struct spooled_row *row, uint64_t ticks, enum cut_short why)
{
	make_event(worker, row, ticks, OP_UNWIND, 0);
	make_event(worker, row, ticks, OP_MARK, 0);
	add_synthetic(worker, row, spool_word(OP_VALUE, why, TYPE_CUT_SHORT));
	ARRAY_EACH (word, row->unfinished)
		add_synthetic(worker, row, *word);
	if (cut_disables(why) && !row->paused)
		make_event(worker, row, ticks, OP_PAUSE, 0);
}

void spooled_row_bridge(struct worker *worker, struct spooled_row *row, uint64_t ticks)
{
	if (row->in_use) {
		cut(worker, row, row->last_ticks, CUT_DAMAGED);
		make_event(worker, row, ticks, OP_RESUME, 0);
	} else {
		make_event(worker, row, ticks, OP_BEGIN, row->order ? STATE_IDLE : STATE_RUNNING);
		add_synthetic(worker, row, spool_word(OP_VALUE, CUT_DAMAGED, TYPE_CUT_SHORT));
	}
	row->in_use = true;
	row->paused = false;
}

void spooled_row_close(struct worker *worker, struct spooled_row *row, uint64_t ticks, enum cut_short cut_short,
                       uint64_t last_ticks)
{
	if (!row->in_use)
		return;
	if (row->unwind_ticks && row->unwind_depth <= SPOOL_MAX_ARGUMENT)
		make_event(worker, row, row->unwind_ticks < ticks ? row->unwind_ticks : ticks, OP_UNWIND,
		           row->unwind_depth);
	if (cut_short)
		cut(worker, row, ticks, cut_short);
	make_event(worker, row, cut_disables(cut_short) ? last_ticks : ticks, OP_END, 0);
}

/* Tools that read traces expect every task to run, so this task runs for one nanosecond. */
void spooled_row_make_absent(struct worker *worker, struct spooled_row *row, uint64_t duration)
{
	make_event(worker, row, 0, OP_BEGIN, STATE_RUNNING);
	make_event(worker, row, 1, OP_PAUSE, 0);
	make_event(worker, row, duration, OP_END, 0);
}
