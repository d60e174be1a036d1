/* timebase.h: converts each task's ticks to the trace's nanoseconds, by one linear map for each clock. */
#ifndef PARAVER_WRITER_INDEX_TIMEBASE_H
#define PARAVER_WRITER_INDEX_TIMEBASE_H

#include "paraver-writer/workers/dictionary.h"
#include "spool/format.h"

enum { CLOCK_RATE_BITS = 48 };

struct clock_map {
	int64_t origin; /* the ticks at time 0 */
	uint64_t rate;  /* nanoseconds a tick, times 2^CLOCK_RATE_BITS */
};

static inline uint64_t clock_map_time(const struct clock_map *map, uint64_t ticks)
{
	int64_t since = (int64_t)(ticks - (uint64_t)map->origin);
	return since < 0 ? 0
	                 : (uint64_t)((unsigned __int128)(uint64_t)since * map->rate >> CLOCK_RATE_BITS) & INT64_MAX;
}

/* The last ticks that are not after `time`. */
uint64_t clock_map_ticks(const struct clock_map *map, uint64_t time);

/* A task's readings of its clock; all zeros if the task has no events. */
struct clock_readings {
	uint64_t clock, first_ticks;
	struct spool_instant own[2];   /* its first and last readings of real time */
	struct spool_instant syncs[2]; /* of rank 0's time, at MPI_Init and MPI_Finalize */
};

struct timebase {
	struct worker *worker;
	uint32_t *clock_of_task;
	struct clock_map *clocks;
	uint32_t clock_count;
	bool several;       /* the tasks with events read more than one clock */
	uint64_t synced_at; /* when the clocks were compared, if only at the start; else 0 */
	struct map pairs;   /* of clocks between which messages went */
};

/* Each worker gives the readings of its own tasks. */
void timebase_build(struct timebase *timebase, struct worker *worker, struct clock_readings *readings, uint32_t tasks);

static inline const struct clock_map *timebase_clock(const struct timebase *timebase, uint32_t task)
{
	return &timebase->clocks[timebase->clock_of_task[task]];
}

/* Records a message between two tasks, for timebase_refine. Needed only if there are several clocks. */
void timebase_add_message(struct timebase *timebase, uint32_t sender, uint64_t sent, uint32_t receiver,
                          uint64_t received);

/* Adjusts the clocks so that no recorded message arrives before it was sent, as far as linear maps allow. */
void timebase_refine(struct timebase *timebase);

#endif
