/* values.h: the event values that both a source of events and a reader know. */
#ifndef EVENTS_VALUES_H
#define EVENTS_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* TYPE_CUT_SHORT: why a row ends before the program did. */
enum cut_short { CUT_KILLED = 1, CUT_STOPPED, CUT_DAMAGED, CUT_EXITED };

/* Whether the process went on after the cut, with its tracing disabled. */
static inline bool cut_disables(uint64_t why)
{
	return why == CUT_STOPPED || why == CUT_DAMAGED;
}

/* TYPE_TRACING_MODE. */
enum { TRACING_DETAILED = 1, TRACING_BURSTS };

/* TYPE_OMP_WORKSHARING. */
enum { WORKSHARING_LOOP = 4 };

/* The types of ROLE_LOCK. */
enum lock_value { LOCK_ACQUIRING = 3, LOCK_RELEASING = 5, LOCK_HELD = 6 };

/* The types of ROLE_MPI_CALL. runtime/mpi/calls.def has every call, and is checked against these. */
enum {
	MPI_VALUE_BARRIER = 8,
	MPI_VALUE_ALLREDUCE = 10,
	MPI_VALUE_ALLTOALL = 11,
	MPI_VALUE_ALLGATHER = 17,
	MPI_VALUE_INIT = 31,
	MPI_VALUE_FINALIZE = 32,
	MPI_VALUE_BSEND = 33,
	MPI_VALUE_GET = 66,
	MPI_VALUE_GET_ACCUMULATE = 172,
	MPI_VALUE_FETCH_AND_OP = 184,
	MPI_VALUE_COMPARE_AND_SWAP = 185,
	MPI_VALUE_RGET = 316,
	MPI_VALUE_RGET_ACCUMULATE = 318,
};

/* Whether no rank can leave this collective before all have entered it. */
static inline bool mpi_value_synchronizes(int64_t value)
{
	return value == MPI_VALUE_BARRIER || value == MPI_VALUE_ALLREDUCE || value == MPI_VALUE_ALLTOALL ||
	       value == MPI_VALUE_ALLGATHER;
}

/* TYPE_MPI_UNFINISHED: what a process had under way when it was cut short. */
enum unfinished {
	UNFINISHED_SEND = 1,
	UNFINISHED_RECEIVE,
	UNFINISHED_PROBE,
	UNFINISHED_COLLECTIVE,
	UNFINISHED_OTHER,      /* a request for a file or a window */
	UNFINISHED_UNRECEIVED, /* the oldest message of a channel that no completed receive took */
};

/* TYPE_MEMORY_LEVEL: where a load or store found its data. A remote place is one hop away, and a far one two. */
enum memory_level {
	LEVEL_OTHER,
	LEVEL_L1,
	LEVEL_FILL_BUFFER,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_REMOTE_CACHE,
	LEVEL_FAR_CACHE,
	LEVEL_MEMORY,
	LEVEL_REMOTE_MEMORY,
	LEVEL_FAR_MEMORY,
};

/* TYPE_MEMORY_LEVEL_OUTCOME and TYPE_TLB_OUTCOME. */
enum memory_outcome { LOOKUP_UNKNOWN, LOOKUP_HIT, LOOKUP_MISS };

/* TYPE_OPENCL_CALL and TYPE_OPENCL_COMMAND: the calls that run a kernel. */
enum { OPENCL_ND_RANGE_KERNEL = 15, OPENCL_TASK, OPENCL_NATIVE_KERNEL };

#endif
