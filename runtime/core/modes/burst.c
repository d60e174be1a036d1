#include "runtime/core/modes/burst.h"

#include "runtime/core/files/spool.h"
#include "runtime/core/modes/trace.h"
#include "runtime/core/record/block.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/system/pages.h"
#include "spool/burst/filter.h"

/* Filtering a block counts as part of its events' cost, and must not cut a burst in two. A longer flush, which waited
 * for the disk, does cut it. */
enum { SLOW_FILTER_NS = 2000000 };

static _Atomic uint64_t chosen_ns;
static bool has_switched; /* the process has recorded with another choice */

/* Makes this copy of the filter the one that a merge starts from if the process is killed. */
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

static void open_row(struct thread *thread)
{
	thread->burst_ns = chosen_ns;
	struct burst_filter *filter = memset(copy_of(thread, false), 0, sizeof *filter);
	double threshold = (double)thread->burst_ns * clock_ticks_per_ns();
	filter->threshold = threshold < 1 ? 1 : threshold < (double)INT64_MAX ? (uint64_t)threshold : INT64_MAX;
	filter->consumed = filter->produced = thread->spooled;
	filter->version = SPOOL_VERSION;
	filter->is_device = row_is_device(thread);
	filter->needs_a_burst = thread->row == 0 && !has_switched;
	filter->tally.is_needed = has_switched;
	publish(thread, filter);
}

static struct burst_definition describe_id(void *unused, uint32_t id)
{
	(void)unused;
	const struct definition *definition = definition_of(id);
	return (struct burst_definition){definition->type, definition->state, definition->value};
}

static bool spool(struct thread *thread, const struct burst_pass *pass)
{
	HOLD(&core_lock);
	if (!pass->words)
		return recording_fail(this_process.program, "no memory for burst mode",
		                      "The trace has what came before.");
	return (recording_phase == PHASE_STOPPED || spool_admits(8 * pass->count)) &&
	       trace_append(thread, pass->words, pass->count, 0);
}

static bool take(struct thread *thread, struct mode_words given)
{
	uint64_t **output = ROW_DATA(thread, ROW_DATA_MODE, uint64_t *);
	if (!*output)
		*output = pages_resize(NULL, BURST_OUTPUT_WORDS * sizeof **output);
	struct burst_pass pass = {describe_id, NULL, clock_ticks_per_ns(), *output, 0};
	if (!pass.words)
		return spool(thread, &pass);

	for (bool more = true; more;) {
		struct burst_filter *filter = memcpy(copy_of(thread, false), copy_of(thread, true), sizeof *filter);
		more = burst_filter_run(filter, &pass, given.words, given.count, given.position, given.end);
		if (pass.count && !spool(thread, &pass))
			return false;
		publish(thread, filter);
	}
	return true;
}

static void describe_row(struct thread *thread)
{
	uint64_t word = spool_word(OP_VALUE, thread->burst_ns ? TRACING_BURSTS : TRACING_DETAILED, TYPE_TRACING_MODE);
	thread_append(thread, &word, 1);
}

static const struct mode_operations burst_mode = {
	.omits = OMITS_CALLS,
	.has_trace = true,
	.block_words = BURST_BLOCK_WORDS,
	.unshown_flush_ns = SLOW_FILTER_NS,
	.map_slot = spool_map_slot,
	.open_row = open_row,
	.start = trace_start,
	.keep_text = spool_append_text,
	.describe_row = describe_row,
	.take = take,
};

void burst_choose(uint64_t shortest_ns)
{
	has_switched |= recording_phase == PHASE_RECORDING && shortest_ns != chosen_ns;
	chosen_ns = shortest_ns;
	rows_mode = shortest_ns ? &burst_mode : &trace_mode;
	rows_alert();
}

/* The row begins again, and its open frames come back as they do after a pause. */
static void begin_again(struct thread *thread, uint64_t ticks)
{
	thread->span = 0;
	block_set_limit(thread);
	block_put(thread, OP_BEGIN, thread->row ? STATE_IDLE : STATE_RUNNING, ticks);
	describe_row(thread);
	for (uint32_t depth = 0; depth < (thread->paused ? thread->seen_depth : thread->depth); depth++)
		block_put(thread, OP_ENTER_UNSEEN, thread->frames[depth], ticks);
	if (thread->paused)
		block_put(thread, OP_PAUSE, 0, ticks);
}

void burst_follow_choice(struct thread *thread)
{
	static struct lazy_definition labels[] = {
		{.definition = {.type = TYPE_TRACING_MODE, .value = TRACING_DETAILED, .label = "Detailed"}},
		{.definition = {.type = TYPE_TRACING_MODE, .value = TRACING_BURSTS, .label = "CPU Bursts"}}};
	uint64_t shortest_ns = chosen_ns;
	if (!shortest_ns && !thread->burst_ns)
		return;
	definition_lazy_id(&labels[0]);
	definition_lazy_id(&labels[1]);
	if (shortest_ns == thread->burst_ns)
		return;
	/* The words of an MPI call's exit refer to those of its entry. */
	if (thread->inside) {
		thread->attention = true;
		return;
	}
	uint64_t ticks = clock_ticks();
	if (block_change_mode(thread, ticks))
		begin_again(thread, ticks);
}
