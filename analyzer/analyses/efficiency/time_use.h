/* time_use.h: what each thread did with its time. The efficiencies come from this. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_TIME_USE_H
#define ANALYZER_ANALYSES_EFFICIENCY_TIME_USE_H

#include "analyzer/analyses/devices.h"
#include "analyzer/analyses/region.h"
#include "events/counter_pair.h"

/* What a thread is in. Where several hold, the first counts. */
enum thread_activity { ACTIVITY_FLUSH, ACTIVITY_MPI, ACTIVITY_OTHER, ACTIVITY_COUNT };

/* A counter's sum over some of the useful time. */
struct counter_sum {
	uint64_t sum, time;
	uint64_t until; /* the thread's useful time at the last reading in the sum */
};

struct counter_use {
	uint64_t previous_reading, last_reading;
	uint64_t from, to; /* the thread's useful time at those two readings */
	struct counter_sum instructions, cycles;
	struct counter_pair pair;
	uint64_t paired_instructions, paired_cycles;
};

struct thread_time {
	const struct model_row *row;
	uint64_t now;        /* the time is counted up to here */
	unsigned activities; /* one bit for each */
	bool was_running;    /* just before now */
	bool is_first, in_openmp, in_bursts, is_pthread, runs_tasks;
	uint32_t task;

	uint64_t useful, times[ACTIVITY_COUNT];
	/* Burst mode's gaps between bursts: their length, their waits, the MPI calls that the trace has shown since the
	 * last statistic, and their useful time. */
	uint64_t gaps, gap_waits, gap_calls, gap_useful;
	uint64_t busy_at_fork;
	uint64_t cut_short; /* when recording stopped, or 0 */
	struct counter_use counters;
};

/* A task's clock runs only while the task records and has a thread in the region that is analysed. */
struct task_time {
	uint32_t threads_inside;
	bool paused, was_paused, ticking;
	uint64_t started, elapsed; /* when the clock last started, and what it showed then; in the end, all its time */
	uint32_t parallel_depth;
	uint64_t forked;
	uint64_t busy_in_teams;       /* the first thread's useful and MPI time in parallel regions */
	uint64_t imbalance, overhead; /* of its teams, summed over their threads */
	bool has_openmp, has_finalized;
};

struct time_use {
	const struct trace *trace;
	struct named_region *region; /* NULL for the whole run */
	struct thread_time *threads;
	struct task_time *tasks;
	const struct device_times *devices;
	uint64_t runtime; /* the longest task's */
	uint64_t finalize_begin;
	bool has_mpi, has_bursts;

	uint64_t first_stop;         /* when a rank first stopped recording early, or 0 */
	struct time_window recorded; /* the longest stretch before that in which every rank records */
	uint64_t all_record_since;
	uint32_t paused_tasks;
};

/* The model owns the result, which is complete when the model has finished. */
const struct time_use *time_use_attach(struct model *model, struct named_region *region);

static inline uint64_t time_use_busy(const struct thread_time *thread)
{
	return thread->useful + thread->times[ACTIVITY_MPI];
}

#endif
