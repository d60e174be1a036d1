/* call_traits.h: what each MPI call may wait for, by its event value. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_CALL_TRAITS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_CALL_TRAITS_H

#include <stdint.h>

enum call_trait {
	CALL_COMPLETES_SEND = 1 << 0, /* it may wait for the receiver of its own message */
	CALL_SYNCHRONOUS = 1 << 1,    /* its message waits for the receiver, whatever its size */
	CALL_RECEIVES = 1 << 2,       /* it posts a receive, and waits for it */
	CALL_POSTS = 1 << 3,          /* it posts a receive that a later call completes */
	CALL_STARTS = 1 << 4,         /* persistent requests */
	CALL_ENDS_POLLING = 1 << 5,   /* the polling before it is part of its wait */
	CALL_WAITS = 1 << 6,          /* MPI_Wait itself */
	CALL_PROBES = 1 << 7,
	CALL_TAKES_MESSAGE = 1 << 8, /* a matched probe */

	CALL_NON_BLOCKING = 1 << 9, /* a collective */
	CALL_PREPARES = 1 << 10,    /* a persistent collective */
	CALL_FROM_ROOT = 1 << 11,
	CALL_TO_ROOT = 1 << 12,
	CALL_REDUCES = 1 << 13, /* MPI_Reduce, the one collective that the ideal network lets a rank leave early */
	CALL_SCANS = 1 << 14,
	CALL_NEIGHBOURS = 1 << 15,

	CALL_EXPOSES = 1 << 16, /* MPI_Win_post */
	CALL_ENDS_ACCESS = 1 << 17,
	CALL_ENDS_EXPOSURE = 1 << 18,
	CALL_UNLOCKS = 1 << 19,
	CALL_MEETS = 1 << 20,        /* a group makes it together, but it is not of TYPE_MPI_COLLECTIVE */
	CALL_RARELY_WAITS = 1 << 21, /* a collective that MPI libraries complete locally */
	CALL_BUFFERS = 1 << 22,      /* its request never waits for the receiver */
	CALL_INSPECTS = 1 << 23,     /* it tests requests, and leaves them for a later call to complete */
};

enum { FIRST_PERSISTENT_COLLECTIVE = 354, LAST_PERSISTENT_COLLECTIVE = 375, CALL_VALUES = 512 };

static inline uint32_t call_traits(int64_t value)
{
	static const uint32_t traits[CALL_VALUES] = {
#define CALL_TRAITS(name, value, its_traits) [value] = (its_traits),
#include "analyzer/analyses/graph/extract/mpi/call_traits.def"
#undef CALL_TRAITS
		[FIRST_PERSISTENT_COLLECTIVE... LAST_PERSISTENT_COLLECTIVE] = CALL_PREPARES | CALL_RARELY_WAITS,
	};
	return (uint64_t)value < CALL_VALUES ? traits[value] : 0;
}

#endif
