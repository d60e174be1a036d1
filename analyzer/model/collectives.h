/* collectives.h: groups collective calls into instances. Each task's nth call on a communicator is in the nth instance. */
#ifndef ANALYZER_MODEL_COLLECTIVES_H
#define ANALYZER_MODEL_COLLECTIVES_H

#include "analyzer/read/trace.h"
#include "base/map.h"

/* How many instances of a communicator are kept. A task that does not have to wait may be a few ahead of the others. */
enum { COLLECTIVES_KEPT = 4 };

struct collective {
	uint64_t number;       /* from 1, on its communicator */
	uint64_t last_arrival; /* when the latest member so far entered its call */
	uint32_t last_task, members;
	uint32_t slot; /* a small number that no other kept instance has, for a visitor's own table */
	bool was_left; /* by any member; the visitor sets it */
};

/* A call's reference to its instance. All zeros refer to none. */
struct collective_id {
	uint64_t number;
	uint32_t slot;
};

struct collectives {
	struct map communicators, members;
};

struct collectives collectives_new(const struct allocator *pool);

/* Adds a task's call of the MPI function `value` to its instance. All zeros if that instance is no longer kept. */
struct collective_id collectives_join(struct collectives *collectives, const struct trace *trace, uint32_t task,
                                      int64_t communicator, int64_t value, uint64_t entered);

/* NULL if the instance is no longer kept. The pointer lasts until the next join. */
struct collective *collectives_find(const struct collectives *collectives, struct collective_id id);

#endif
