#include "analyzer/analyses/efficiency/caveats.h"

#include "base/units.h"

#define LARGEST_FLUSH_SHARE 0.01
#define LEAST_COUNTED_SHARE 0.9

static void check_flushes(GPtrArray *caveats, const struct time_use *use, const struct metrics *metrics)
{
	uint64_t longest = 0;
	for (uint32_t row = 0; row < use->trace->row_count; row++)
		longest = MAX(longest, use->threads[row].times[ACTIVITY_FLUSH]);
	if ((double)longest > LARGEST_FLUSH_SHARE * metrics->runtime)
		CAVEATS_ADD(caveats,
		            "The tracer's own flushes take up to %.1f%% of a thread's time and hold up its partners, "
		            "so the "
		            "efficiencies are too low. Record less, or spool to a faster disk.",
		            100 * (double)longest / metrics->runtime);
}

void caveats_add_stops(GPtrArray *caveats, const struct time_use *use, bool ends_there)
{
	uint32_t stopped = 0, first = 0;
	for (uint32_t index = use->trace->task_count; index--;) {
		const struct trace_task *task = &use->trace->tasks[index];
		bool has_stopped = false;
		for (uint32_t row = task->first_row; row < task->first_row + task->rows; row++) {
			has_stopped |= use->threads[row].cut_short > 0;
			first = use->threads[row].cut_short == use->first_stop ? index : first;
		}
		stopped += has_stopped;
	}
	if (stopped)
		CAVEATS_ADD(caveats, "%u of %u ranks stopped recording early, first rank %u at %s. %s", stopped,
		            use->trace->task_count, first, units_time(use->first_stop).text,
		            ends_there ? "The figures end there."
		                       : "Their later work counts as lost, so the efficiencies cannot be trusted.");
}

static void check_pauses(GPtrArray *caveats, const struct time_use *use)
{
	uint32_t paused = 0;
	for (uint32_t task = 0; task < use->trace->task_count; task++)
		paused += use->tasks[task].was_paused && !use->threads[use->trace->tasks[task].first_row].cut_short;
	if (paused)
		CAVEATS_ADD(
			caveats,
			"Recording was off for some or all of the time on %u of %u ranks. The figures cover the %s for "
			"which it was on, and leave out ranks that did not record.",
			paused, use->trace->task_count, units_time(use->runtime).text);
}

static void check_threads(GPtrArray *caveats, const struct time_use *use, const struct metrics *metrics)
{
	uint32_t silent = 0, lone = 0;
	for (uint32_t row = 0; row < use->trace->row_count; row++)
		silent += !use->threads[row].row->seen_until && !use->trace->rows[row].works &&
		          !use->trace->rows[row].device && !trace_row_is_monitor(&use->trace->rows[row]);
	for (uint32_t task = 0; task < use->trace->task_count; task++)
		lone += use->tasks[task].has_openmp && use->trace->tasks[task].rows == 1;

	if (silent)
		CAVEATS_ADD(caveats,
		            "%u of the trace's threads have no records, so the figures cannot see what they did.",
		            silent);
	if (lone)
		CAVEATS_ADD(caveats,
		            "%u of %u ranks run OpenMP regions but have one thread in the trace. If they ran more, the "
		            "figures "
		            "cannot see those threads.",
		            lone, use->trace->task_count);
	if (metrics->lacks_threads)
		CAVEATS_ADD(
			caveats,
			"Threads worked that the trace does not follow, so useful time and the efficiencies of "
			"threads are withheld. MPI's figures and the findings are those of each rank's first thread.");
	if (metrics->monitors)
		CAVEATS_ADD(caveats, "Rows that only read uncore counters are not counted: %u.", metrics->monitors);
	if (metrics->helpers)
		CAVEATS_ADD(caveats, "Helper threads, which take no part in the parallel work, are not counted: %u.",
		            metrics->helpers);
}

void caveats_add(GPtrArray *caveats, const struct time_use *use, const struct metrics *metrics)
{
	const struct trace *trace = use->trace;
	for (guint i = 0; i < trace->damage->len; i++)
		CAVEATS_ADD(caveats, "The trace is damaged. %s", (const char *)trace->damage->pdata[i]);
	if (metrics->useful == 0)
		CAVEATS_ADD(caveats, "No thread is ever Running%s, so there is no useful time to measure.",
		            use->region ? " in that region" : "");
	check_flushes(caveats, use, metrics);
	check_pauses(caveats, use);
	if (metrics->core_wait > 0)
		CAVEATS_ADD(caveats,
		            "The cores were shared with other work, or among too many threads: a thread waited for "
		            "one for up to %s (%.0f%%), which counts as its work. So the efficiencies are not the "
		            "program's own, and gains may be off by that much. Serialisation, transfer and findings "
		            "that the wait could explain are withheld. Give each thread a core of its own.",
		            units_time((uint64_t)metrics->core_wait).text, 100 * metrics->core_wait / metrics->runtime);
	check_threads(caveats, use, metrics);
	if (metrics->counted_share < LEAST_COUNTED_SHARE)
		CAVEATS_ADD(
			caveats,
			"Instructions or cycles were counted in only %.0f%% of the useful time. IPC and frequency are "
			"those of the intervals that have their counters, and the scalabilities assume the same of the "
			"rest.",
			100 * metrics->counted_share);
	if (use->has_bursts)
		CAVEATS_ADD(caveats,
		            "The trace has only the longer bursts of computation. The shorter ones are reckoned from "
		            "its statistics, and nothing shows who waits for whom.");
	for (guint i = 0; i < trace->notes->len; i++)
		if (trace_note_warns(trace->notes->pdata[i]))
			CAVEATS_ADD(caveats, "The trace says: %s", (const char *)trace->notes->pdata[i]);
}
