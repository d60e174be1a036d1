/* router.h: takes items to the sorters of the workers that need them, a bounded number at a time. */
#ifndef PARAVER_WRITER_WORKERS_ROUTER_H
#define PARAVER_WRITER_WORKERS_ROUTER_H

#include "paraver-writer/workers/sorter.h"

struct router {
	struct sorter *sorter;
	struct shuffle shuffle;
	struct item *items, *ordered;
	uint32_t *destinations;
	uint64_t *loads;
	size_t count;
};

void router_open(struct router *router, struct sorter *sorter);
/* Returns the place for an item that goes to that worker. It may wait for the others to fill or close theirs. */
struct item *router_add(struct router *router, uint32_t destination);
/* Delivers until every worker has come here. */
void router_close(struct router *router);

#endif
