/* ranks.h: shorthands for the transport between a job's ranks. */
#ifndef RUNTIME_CORE_RUN_RANKS_H
#define RUNTIME_CORE_RUN_RANKS_H

#include <stdbool.h>

#include "base/transport.h"

/* Sends bytes to one rank, or receives them from it. */
static inline void ranks_pass(struct transport *transport, int peer, void *data, size_t bytes, bool send)
{
	struct parcel parcel = {peer, data, bytes};
	transport->exchange(transport, &parcel, send, &parcel, !send);
}

/* Combines a value over all ranks. With no transport, it returns the value. */
static inline uint64_t ranks_reduce(struct transport *transport, uint64_t value, enum reduction how)
{
	if (transport)
		transport->reduce(transport, &value, 1, how);
	return value;
}

#endif
