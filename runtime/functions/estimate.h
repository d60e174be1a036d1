/* estimate.h: the time of untraced calls, and its reports (events/untraced_report.h).
 *
 * Their entries and exits cut a thread's time into spans, and each span belongs to the innermost call. A probe times one
 * of a function's spans, picked at random, and stands for all since the last. So recursion and nesting need no care.
 * A function's estimate is reported in whole quanta, from within the frame where it passes one. Each frame thus gives up
 * its due share, and the number of reports grows only with the logarithm of the run's length. */
#ifndef RUNTIME_FUNCTIONS_ESTIMATE_H
#define RUNTIME_FUNCTIONS_ESTIMATE_H

#include "runtime/core/files/heartbeat.h"
#include "runtime/functions/function_table.h"

/* Call when a function is throttled, with the figures of its last window. */
void estimate_start(struct function_table *table, struct function_stats *stats);

void estimate_begin_probe(const struct thread *thread, struct function_stats *stats)
	FUNCTIONS_API(estimate_begin_probe);
void estimate_end_probe(struct thread *thread) FUNCTIONS_API(estimate_end_probe);

/* Records the calls that are not yet reported, even during a pause. The table may be another row's. */
void estimate_report_calls(struct thread *thread, uint32_t id, struct function_stats *stats);

/* Call these two around each change to the untraced calls in progress. `stats` is the innermost one's. */

HOT_INLINE void estimate_end_span(struct thread *thread, const struct function_table *table)
{
	if (UNLIKELY(table->probe.weight))
		estimate_end_probe(thread);
}

HOT_INLINE void estimate_begin_span(const struct thread *thread, struct function_stats *stats)
{
	if (UNLIKELY(!--stats->countdown ||
	             stats->beat != atomic_load_explicit(&heartbeat_count, memory_order_relaxed)))
		estimate_begin_probe(thread, stats);
}

#endif
