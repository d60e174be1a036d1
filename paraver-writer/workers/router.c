#include "paraver-writer/workers/router.h"

#include <string.h>

enum { ROUTED_ITEMS = 1 << 13, MOST_RECEIVED = 1 << 16 };

void router_open(struct router *router, struct worker *worker, struct sorter *sorter)
{
	*router = (struct router){
		.worker = worker,
		.sorter = sorter,
		.items = WORKER_BUFFER(worker, ROUTED_ITEMS, struct sorter_item),
		.ordered = WORKER_BUFFER(worker, ROUTED_ITEMS, struct sorter_item),
		.destinations = WORKER_BUFFER(worker, ROUTED_ITEMS, uint32_t),
		.loads = worker_allocate(worker, worker->size + 1, sizeof(uint64_t)),
	};
	shuffle_open(worker, &router->shuffle);
}

/* Sends the items that are bound for each worker, and keeps those that arrive. */
static void send_items(struct router *router, size_t count)
{
	struct worker *worker = router->worker;
	struct shuffle *shuffle = &router->shuffle;
	uint64_t *places = router->loads;

	memset(shuffle->out_bytes, 0, worker->size * sizeof *shuffle->out_bytes);
	for (size_t i = 0; i < count; i++)
		shuffle->out_bytes[router->destinations[i]] += sizeof(struct sorter_item);
	places[0] = 0;
	for (size_t peer = 0; peer < worker->size; peer++) {
		shuffle->out[peer] = (char *)&router->ordered[places[peer]];
		places[peer + 1] = places[peer] + shuffle->out_bytes[peer] / sizeof(struct sorter_item);
	}
	for (size_t i = 0; i < count; i++)
		router->ordered[places[router->destinations[i]]++] = router->items[i];

	shuffle_run(worker, shuffle);
	for (size_t peer = 0; peer < worker->size; peer++)
		for (size_t done = 0; done < shuffle->in_bytes[peer]; done += sizeof(struct sorter_item))
			memcpy(sorter_add(router->sorter), shuffle->in[peer] + done, sizeof(struct sorter_item));
}

/* Delivers all workers' items, in several turns if one worker would receive too many. Returns whether all are
 * closing. */
static bool deliver(struct router *router, bool closing)
{
	struct worker *worker = router->worker;
	uint64_t *loads = router->loads, heaviest = 0;

	memset(loads, 0, worker->size * sizeof *loads);
	for (size_t i = 0; i < router->count; i++)
		loads[router->destinations[i]]++;
	loads[worker->size] = closing;
	worker_reduce(worker, loads, worker->size + 1, REDUCE_SUM);
	bool all_closing = loads[worker->size] == worker->size;
	for (size_t peer = 0; peer < worker->size; peer++)
		heaviest = loads[peer] > heaviest ? loads[peer] : heaviest;

	size_t turns = (heaviest + MOST_RECEIVED - 1) / MOST_RECEIVED;
	for (size_t turn = 0; turn < turns; turn++)
		send_items(router, worker->rank % turns == turn ? router->count : 0);
	router->count = 0;
	return all_closing;
}

struct sorter_item *router_add(struct router *router, uint32_t destination)
{
	if (destination == router->worker->rank)
		return sorter_add(router->sorter);
	if (router->count == ROUTED_ITEMS)
		deliver(router, false);
	router->destinations[router->count] = destination;
	return &router->items[router->count++];
}

void router_close(struct router *router)
{
	while (!deliver(router, true))
		continue;
	worker_free(router->items);
	worker_free(router->ordered);
	worker_free(router->shuffle.received.items);
}
