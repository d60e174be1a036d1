/* blocked.h: the blocking sends and receives that threads are in, under MPI_THREAD_MULTIPLE.
 *
 * Such a call is recorded when it returns. If the process dies first, a later send or receive of another thread would
 * get the call's partner. So that thread marks the blocked call as uncertain, and the call clears the mark when it
 * returns. */
#ifndef RUNTIME_MPI_MESSAGES_BLOCKED_H
#define RUNTIME_MPI_MESSAGES_BLOCKED_H

#include "runtime/core/record/thread.h"
#include "runtime/mpi/common/call_state.h"

/* Call the first once the call has its communicator and order, and the second once its messages are recorded. The
 * thread must not be acquired. */
void blocked_begin(const struct mpi_call *call, enum spool_operation direction);
void blocked_end(const struct mpi_call *call);

/* Call before recording a send or receive. Marks the blocked calls that could take its partner. */
void blocked_overtake(struct thread *thread, enum spool_operation direction, struct message_end end);

#endif
