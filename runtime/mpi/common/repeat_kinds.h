/* repeat_kinds.h: the behaviours that have a short way (repeat.h), and its two functions, for the wrappers. */
#ifndef RUNTIME_MPI_COMMON_REPEAT_KINDS_H
#define RUNTIME_MPI_COMMON_REPEAT_KINDS_H

#include "runtime/mpi/common/call_state.h"

#define REPEAT_BEGINNING(name) \
	bool repeat_begin_##name(struct mpi_call *call, uint64_t key) BINDING_API(repeat_begin_##name);
REPEAT_BEGINNING(plain)
REPEAT_BEGINNING(send)
REPEAT_BEGINNING(recv)
REPEAT_BEGINNING(immediate)
REPEAT_BEGINNING(wait)
REPEAT_BEGINNING(waitany)
REPEAT_BEGINNING(collective)
REPEAT_BEGINNING(access)
#define repeat_begin_sendrecv repeat_begin_recv
#define repeat_begin_isend repeat_begin_immediate
#define repeat_begin_irecv repeat_begin_immediate
#define repeat_begin_never(call, its_key) ((void)(its_key), false)

/* Only for a call that began the short way, and succeeded. */
#define REPEAT_END(name) bool repeat_end_##name(struct mpi_call *call) BINDING_API(repeat_end_##name);
REPEAT_END(plain)
REPEAT_END(send)
REPEAT_END(recv)
REPEAT_END(sendrecv)
REPEAT_END(isend)
REPEAT_END(irecv)
REPEAT_END(wait)
REPEAT_END(waitany)
#define repeat_end_collective repeat_end_plain
#define repeat_end_access repeat_end_plain
#define repeat_end_never(call) false

/* The kind of each behaviour that has one, for parameters.h's REPEAT_OF. */
#define REPEAT_OF_send , send
#define REPEAT_OF_recv , recv
#define REPEAT_OF_sendrecv , sendrecv
#define REPEAT_OF_isend , isend
#define REPEAT_OF_irecv , irecv
#define REPEAT_OF_wait , wait
#define REPEAT_OF_waitany , waitany
#define REPEAT_OF_barrier , collective
#define REPEAT_OF_bcast , collective
#define REPEAT_OF_reduce , collective
#define REPEAT_OF_allreduce , collective
#define REPEAT_OF_reduce_scatter , collective
#define REPEAT_OF_gather , collective
#define REPEAT_OF_scatter , collective
#define REPEAT_OF_alltoall , collective
#define REPEAT_OF_neighbor , collective
#define REPEAT_OF_target , plain
#define REPEAT_OF_all_targets , plain
#define REPEAT_OF_access , access

/* Folds an argument into a key, whose high bits are the good ones. */
HOT_INLINE uint64_t repeat_key(uint64_t key, uint64_t argument)
{
	return (key + argument) * 0x9e3779b97f4a7c15;
}

#endif
