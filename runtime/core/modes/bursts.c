#include "runtime/core/modes/bursts.h"

#include "runtime/core/files/spool.h"
#include "runtime/core/process/state.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"

static uint64_t *outputs[PARAVER_MAX_ROWS];

/* From here on, a merge after a kill starts from this copy. */
static void publish(struct thread *thread, struct burst_filter *filter)
{
	filter->checksum = burst_filter_checksum(filter);
	atomic_signal_fence(memory_order_seq_cst);
	thread->slot.magic =
		SPOOL_BURST_MAGIC | (filter == burst_filters_of(&thread->slot)->copies ? 0 : SPOOL_SECOND_FILTER);
	atomic_signal_fence(memory_order_seq_cst);
}

static struct burst_filter *copy_of(const struct thread *thread, bool published)
{
	bool second = thread->slot.magic == (SPOOL_BURST_MAGIC | SPOOL_SECOND_FILTER);
	return &burst_filters_of(&thread->slot)->copies[second == published];
}

void bursts_open(struct thread *thread, bool after_detail)
{
	struct burst_filter *filter = memset(copy_of(thread, false), 0, sizeof *filter);
	double threshold = (double)thread->burst_ns * clock_ticks_per_ns();
	filter->threshold = threshold < 1 ? 1 : threshold < (double)INT64_MAX ? (uint64_t)threshold : INT64_MAX;
	filter->consumed = filter->produced = thread->spooled;
	filter->is_device = thread->slot.order >= ORDER_DEVICE;
	filter->needs_a_burst = thread->row == 0 && !after_detail;
	filter->tally.is_needed = after_detail;
	publish(thread, filter);
}

static struct burst_definition meaning_of(void *unused, uint32_t id)
{
	(void)unused;
	const struct definition *definition = definition_of(id);
	return (struct burst_definition){definition->type, definition->state, definition->value};
}

static bool spool(struct thread *thread, const struct burst_pass *pass)
{
	struct hold hold;
	hold_lock(&hold);
	if (!pass->words) {
		say_once("stopped", "no memory for burst mode; recording stopped and the program goes on.");
		state_stop(CUT_STOPPED);
	}
	bool spooled = pass->words && (state.phase == PHASE_STOPPED || spool_admits(8 * pass->count)) &&
	               rows_spool_words(thread, pass->words, pass->count, 0);
	hold_unlock(&hold);
	return spooled;
}

bool bursts_take(struct thread *thread, const uint64_t *words, size_t count, uint64_t position,
                 const struct replay_end *end)
{
	if (!outputs[thread->row])
		outputs[thread->row] = pages_resize(NULL, BURST_OUTPUT_WORDS * sizeof *words);
	struct burst_pass pass = {meaning_of, NULL, clock_ticks_per_ns(), outputs[thread->row], 0};
	if (!pass.words)
		return spool(thread, &pass);

	for (bool more = true; more;) {
		struct burst_filter *filter = memcpy(copy_of(thread, false), copy_of(thread, true), sizeof *filter);
		more = burst_filter_run(filter, &pass, words, count, position, end);
		if (pass.count && !spool(thread, &pass))
			return false;
		publish(thread, filter);
	}
	return true;
}
