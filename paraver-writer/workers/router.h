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
/* Returns room for an item bound for that worker. May wait until the other workers fill or close their routers. */
struct sorter_item *router_add(struct router *router, uint32_t destination);
/* Keeps delivering until every worker has called this. */
void router_close(struct router *router);

#endif
