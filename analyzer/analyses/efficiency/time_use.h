/* time_use.h: what each thread did with its time, and in which code: the facts behind the efficiencies and the findings. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_TIME_USE_H
#define ANALYZER_ANALYSES_EFFICIENCY_TIME_USE_H

#include "analyzer/analyses/efficiency/waits.h"
#include "analyzer/analyses/region.h"
#include "analyzer/model/state_track.h"
#include "analyzer/read/trace.h"
#include "base/map.h"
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

/* A function, user region, parallel region or task. The key is its type with its line's value above it, and its value.
 * The first one stands for the code outside all of them. */
struct code_time {
	struct map_key key;
	int64_t line;
	uint64_t serial;        /* useful time of first threads here, outside parallel regions */
	uint64_t serial_before; /* the same since the parallel region before this one, wherever it was spent */

	/* A parallel region's losses, in thread time, and the thread that was longest in its worst execution. */
	uint64_t executions, imbalance, lock_waits, overhead, worst_imbalance;
	uint32_t slowest_row;
};

/* A row's useful time in one code. The key is the row and the code's index. */
struct code_work {
	struct map_key key;
	uint64_t useful;
};

struct code_frame {
	uint32_t type, code, work;
};

/* A counter's sum over some of the useful time. */
struct counter_sum {
	uint64_t sum, time;
	uint64_t until; /* the thread's useful time at the last reading in the sum */
};

struct counter_use {
	uint64_t previous_reading, last_reading;
	uint64_t from, to; /* the thread's useful time at the ends of the interval that was last read */
	struct counter_sum instructions, cycles;
	struct counter_pair pair;
	uint64_t paired_instructions, paired_cycles;
};

struct thread_time {
	uint64_t now;
	struct state_track track;
	unsigned activities; /* one bit for each */
	bool was_running;    /* just before now */
	bool in_openmp, in_bursts, is_pthread, has_records;
	uint64_t last_record;
	struct code_frame *frames; /* the first is always there */
	uint32_t depth, capacity, task;

	uint64_t useful, io, times[ACTIVITY_COUNT];
	/* Between bursts: all the time, its waits, the MPI calls shown since the last statistic, and what is useful. */
	uint64_t gaps, gap_waits, gap_calls, gap_useful;
	uint64_t useful_at_fork, mpi_at_fork, lock_at_fork;
	uint64_t last_active; /* on the task's clock */
	uint64_t cut_short;   /* when recording stopped, or 0 */
	struct counter_use counters;
};

/* A task's clock runs only while it records, and one of its threads is in the region that is analysed. */
struct task_time {
	uint32_t inside; /* threads */
	bool paused, was_paused, ticking;
	uint64_t entered, elapsed;
	uint32_t parallel_depth, parallel_code;
	uint64_t forked, serial, serial_since_join;
	uint64_t finalized; /* on its clock; 0 if it did not enter MPI_Finalize */
	bool has_openmp;
};

struct time_use {
	const struct trace *trace;
	struct named_region *region; /* NULL for the whole run */
	struct thread_time *threads;
	struct task_time *tasks;
	struct map codes, works;
	struct map throttled; /* the values of TYPE_THROTTLED_FUNCTION */
	struct waits *waits;
	uint64_t runtime; /* the longest task's, once ended */
	uint64_t init_end, finalize_begin;
	bool has_mpi, has_bursts;
};

struct time_use *time_use_new(const struct trace *trace, struct named_region *region);
void time_use_free(struct time_use *use);

/* A record_visitor. */
void time_use_add(void *use, const struct trace_record *records, size_t count);

/* Call once, after the last record. A task's `elapsed` is then all its time. */
void time_use_end(struct time_use *use);

static inline struct code_time *time_use_code(const struct time_use *use, uint64_t index)
{
	return (struct code_time *)use->codes.items + index;
}

#endif
