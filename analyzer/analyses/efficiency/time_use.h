/* time_use.h: what each thread did with its time, and in which code. The efficiencies and the findings come from this. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_TIME_USE_H
#define ANALYZER_ANALYSES_EFFICIENCY_TIME_USE_H

#include "analyzer/analyses/efficiency/waits.h"
#include "analyzer/analyses/region.h"
#include "analyzer/model/untraced.h"
#include "events/counter_pair.h"

/* What a thread is in. Where several hold, the first counts. */
enum thread_activity {
	ACTIVITY_FLUSH,
	ACTIVITY_MPI,
	ACTIVITY_ACCELERATOR,
	ACTIVITY_LOCK,
	ACTIVITY_OTHER,
	ACTIVITY_COUNT
};

/* A code is a function, user region, parallel region or task. The key is its type, with an OpenMP region's line in bits
 * 32-63, and its value. Code 0 stands for everything outside the others. */
struct code_time {
	struct map_key key;
	int64_t line;
	uint64_t serial;        /* the useful time of first threads in this code, outside parallel regions */
	uint64_t serial_before; /* of a parallel region: the serial time, in any code, since the previous region */

	/* A parallel region's losses, summed over its threads, and the slowest thread of its most uneven execution. */
	uint64_t executions, imbalance, lock_waits, overhead, worst_imbalance;
	uint32_t slowest_row;
};

/* A row's useful time in one code. The key is the row and the code's index. */
struct code_work {
	struct map_key key;
	uint64_t useful;
};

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
	bool is_first, in_openmp, in_bursts, is_pthread;
	uint32_t task;
	uint32_t code, work; /* indexes of the innermost code, and of the thread's work in it */

	uint64_t useful, io, times[ACTIVITY_COUNT];
	/* Burst mode's gaps between bursts: their length, their waits, the MPI calls that the trace has shown since the
	 * last statistic, and their useful time. */
	uint64_t gaps, gap_waits, gap_calls, gap_useful;
	uint64_t useful_at_fork, mpi_at_fork, lock_at_fork;
	uint64_t last_active; /* on the task's clock */
	uint64_t cut_short;   /* when recording stopped, or 0 */
	struct counter_use counters;
};

/* A task's clock runs only while the task records and has a thread in the region that is analysed. */
struct task_time {
	uint32_t threads_inside;
	bool paused, was_paused, ticking;
	uint64_t started, elapsed; /* when the clock last started, and what it showed then; in the end, all its time */
	uint32_t parallel_depth, parallel_code;
	uint64_t forked, serial, serial_since_join;
	uint64_t finalized; /* on its clock; 0 if the task did not enter MPI_Finalize */
	bool has_openmp;
};

struct time_use {
	const struct trace *trace;
	struct named_region *region; /* NULL for the whole run */
	unsigned id;
	struct thread_time *threads;
	struct task_time *tasks;
	struct map codes, works;
	struct map throttled; /* the keys of the codes whose untraced calls have no estimate of their time */
	struct untraced_reader *untraced;
	struct waits *waits;
	uint64_t runtime; /* the longest task's */
	uint64_t finalize_begin;
	bool has_mpi, has_bursts;
};

/* The model owns the result, which is complete when the model has finished. */
const struct time_use *time_use_attach(struct model *model, struct named_region *region);

static inline struct code_time *time_use_code(const struct time_use *use, uint64_t index)
{
	return (struct code_time *)use->codes.items + index;
}

#endif
