/* usage.h: what each thread did with its time, and in which code: the facts behind the efficiencies and the findings. */
#ifndef ANALYZER_ANALYSES_USAGE_H
#define ANALYZER_ANALYSES_USAGE_H

#include "analyzer/analyses/waits.h"
#include "analyzer/model/region.h"
#include "analyzer/model/state_track.h"
#include "analyzer/read/trace.h"
#include "base/map.h"
#include "events/counter_pair.h"

/* What a thread is in. Where several hold, the first counts. */
enum activity { ACTIVITY_FLUSH, ACTIVITY_MPI, ACTIVITY_ACCELERATOR, ACTIVITY_LOCK, ACTIVITY_OTHER, ACTIVITY_COUNT };

/* A function, user region, parallel region or task. The key is its type with its line's value above it, and its value.
 * The first one stands for the code outside all of them. */
struct code {
	struct map_key key;
	int64_t line;
	uint64_t serial;        /* useful time of first threads here, outside parallel regions */
	uint64_t serial_before; /* the same since the parallel region before this one, wherever it was spent */

	/* A parallel region's losses, in thread time, and the thread that was longest in its worst execution. */
	uint64_t executions, imbalance, lock_waits, overhead, worst_imbalance;
	uint32_t slowest_row;
};

/* A row's useful time in one code. The key is the row and the code's index. */
struct work {
	struct map_key key;
	uint64_t useful;
};

struct code_frame {
	uint32_t type, code, work;
};

/* A counter's sum over some of the useful time. */
struct counted {
	uint64_t sum, time;
	uint64_t until; /* the thread's useful time at the last reading in the sum */
};

struct thread_counters {
	uint64_t previous_reading, last_reading;
	uint64_t from, to; /* the thread's useful time at the ends of the interval that was last read */
	struct counted instructions, cycles;
	struct counter_pair pair;
	uint64_t paired_instructions, paired_cycles;
};

struct thread_usage {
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
	struct thread_counters counters;
};

/* A task's clock runs only while it records, and one of its threads is in the region that is analysed. */
struct task_usage {
	uint32_t inside; /* threads */
	bool paused, was_paused, ticking;
	uint64_t entered, elapsed;
	uint32_t parallel_depth, parallel_code;
	uint64_t forked, serial, serial_since_join;
	uint64_t finalized; /* on its clock; 0 if it did not enter MPI_Finalize */
	bool has_openmp;
};

struct usage {
	const struct trace *trace;
	struct region *region; /* NULL for the whole run */
	struct thread_usage *threads;
	struct task_usage *tasks;
	struct map codes, works;
	struct map throttled; /* the values of TYPE_THROTTLED_FUNCTION */
	struct waits *waits;
	uint64_t runtime; /* the longest task's, once ended */
	uint64_t init_end, finalize_begin;
	bool has_mpi, has_bursts;
};

struct usage *usage_new(const struct trace *trace, struct region *region);
void usage_free(struct usage *usage);

/* A record_visitor. */
void usage_add(void *usage, const struct record *records, size_t count);

/* Call once, after the last record. A task's `elapsed` is then all its time. */
void usage_end(struct usage *usage);

static inline struct code *usage_code(const struct usage *usage, uint64_t index)
{
	return (struct code *)usage->codes.items + index;
}

#endif
