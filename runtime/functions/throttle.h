/* throttle.h: records a function's calls until it proves short and frequent on a row; its calls are then only counted,
 * and their time is estimated. Each thread decides for itself. All functions need the acquired thread. */
#ifndef RUNTIME_FUNCTIONS_THROTTLE_H
#define RUNTIME_FUNCTIONS_THROTTLE_H

#include "runtime/functions/estimate.h"

enum { THROTTLE_WINDOW = 20000 }; /* traced calls between two decisions */

/* The slow halves of the functions below. Without memory, the first returns NULL and the second false. */
struct function_stats *throttle_grow(const struct thread *thread, uint32_t id) FUNCTIONS_API(throttle_grow);
bool throttle_make_room(struct function_table *table) FUNCTIONS_API(throttle_make_room);
void throttle_judge(const struct thread *thread, struct function_stats *stats) FUNCTIONS_API(throttle_judge);
void throttle_announce(struct thread *thread, uint32_t id) FUNCTIONS_API(throttle_announce);
bool throttle_leave_untraced(struct thread *thread, uint32_t id) FUNCTIONS_API(throttle_leave_untraced);
bool throttle_leave_through(struct thread *thread, uint32_t id, uint64_t ticks) FUNCTIONS_API(throttle_leave_through);

/* For jumps: ends the untraced calls in progress until `count` are left. */
void throttle_unwind(struct thread *thread, uint32_t count);

/* Opens a fiber's untraced calls again. Their depths are less `base`. */
void throttle_reopen(struct thread *thread, const struct untraced_call *calls, uint32_t count, uint32_t base);

HOT_INLINE struct function_stats *throttle_stats(const struct thread *thread, uint32_t id)
{
	const struct function_table *table = function_table_of(thread);
	return LIKELY(id < table->count) ? &table->items[id] : throttle_grow(thread, id);
}

HOT_INLINE void throttle_count(struct thread *thread, uint32_t id, struct function_stats *stats)
{
	struct function_table *table = function_table_of(thread);
	estimate_end_span(thread, table);
	if (LIKELY(!thread->paused && row_keeps_calls(thread))) {
		uint64_t before = atomic_load_explicit(&stats->untraced, memory_order_relaxed);
		atomic_store_explicit(&stats->untraced, before + 1, memory_order_relaxed);
		if (UNLIKELY(!before))
			throttle_announce(thread, id);
	}
	table->open.items[table->open.count] = (struct untraced_call){id, thread->depth};
	atomic_signal_fence(memory_order_seq_cst);
	table->open.count++;
	estimate_begin_span(thread, stats);
}

HOT_INLINE void throttle_enter(struct thread *thread, uint32_t id)
{
	struct function_table *table = function_table_of(thread);
	struct function_stats *stats = throttle_stats(thread, id);
	if (stats && stats->throttled &&
	    (LIKELY(table->open.count < table->open.capacity) || throttle_make_room(table))) {
		throttle_count(thread, id, stats);
		return;
	}
	uint32_t depth = thread->depth;
	uint64_t ticks = thread_enter(thread, id, clock_ticks());
	/* Unless the call is recursive. */
	if (LIKELY(stats && (stats->depth >= depth || thread->frames[stats->depth] != id))) {
		stats->depth = depth;
		stats->since = ticks;
	}
}

HOT_INLINE void throttle_pop(struct thread *thread, struct function_table *table, size_t left)
{
	estimate_end_span(thread, table);
	table->open.count = left;
	if (left)
		estimate_begin_span(thread, &table->items[function_table_innermost(table)->id]);
}

HOT_INLINE void throttle_exit(struct thread *thread, uint32_t id)
{
	struct function_table *table = function_table_of(thread);
	if (table->open.count) {
		const struct untraced_call *call = function_table_innermost(table);
		if (LIKELY(call->id == id && call->depth == thread->depth)) {
			throttle_pop(thread, table, table->open.count - 1);
			return;
		}
		bool is_in_turn = call->depth < thread->depth && thread->frames[thread->depth - 1] == id;
		if (UNLIKELY(!is_in_turn) && throttle_leave_untraced(thread, id))
			return;
	}
	uint64_t ticks = clock_ticks();
	if (LIKELY(thread->frames[(ptrdiff_t)thread->depth - 1] == id))
		thread_pop(thread, ticks);
	else if (!throttle_leave_through(thread, id, ticks))
		return;
	struct function_stats *stats = throttle_stats(thread, id);
	if (UNLIKELY(!stats || stats->throttled))
		return;
	stats->ticks += ticks - stats->since;
	stats->since = ticks;
	if (UNLIKELY(++stats->calls == THROTTLE_WINDOW))
		throttle_judge(thread, stats);
}

#endif
