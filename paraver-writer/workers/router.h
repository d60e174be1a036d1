/* router.h: takes items to the sorters of the workers that need them, a bounded number at a time. */
#ifndef PARAVER_WRITER_WORKERS_ROUTER_H
#define PARAVER_WRITER_WORKERS_ROUTER_H

#include "paraver-writer/workers/worker.h"

struct router {
	struct worker *worker;
	struct sorter *sorter;
	struct shuffle shuffle;
	struct sorter_item *items, *ordered;
	uint32_t *destinations;
	uint64_t *loads;
	size_t count;
};

void router_open(struct router *router, struct worker *worker, struct sorter *sorter);
/* Returns the place for an item that goes to that worker. It may wait for the others to fill or close theirs. */
struct sorter_item *router_add(struct router *router, uint32_t destination);
/* Delivers until every worker has come here. */
void router_close(struct router *router);

#endif
