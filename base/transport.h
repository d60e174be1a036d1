/* transport.h: how the workers of a merge (ranks or threads) communicate. All calls are collective, except that among
 * ranks an exchange involves only the peers that it names. */
#ifndef BASE_TRANSPORT_H
#define BASE_TRANSPORT_H

#include <stddef.h>
#include <stdint.h>

enum reduction { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX };

/* Bytes for, or from, another worker. Both sides know the size, which is below 2 GiB. */
struct parcel {
	int peer;
	void *data;
	size_t bytes;
};

struct transport {
	int rank, size;

	/* Combines `count` values, each below 2^63, over all workers, in place. */
	void (*reduce)(struct transport *transport, uint64_t *values, size_t count, enum reduction how);

	/* Copies worker 0's bytes to the others. */
	void (*broadcast)(struct transport *transport, void *data, size_t bytes);

	/* Sets in[peer] to that peer's out[rank]. */
	void (*transpose)(struct transport *transport, const uint64_t *out, uint64_t *in);

	/* Sends and receives at most one parcel for each peer, never the worker itself. */
	void (*exchange)(struct transport *transport, const struct parcel *out, size_t out_count,
	                 const struct parcel *in, size_t in_count);
};

#endif
