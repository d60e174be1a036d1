/* blocked.h: the blocking sends and receives that threads are in, under MPI_THREAD_MULTIPLE.
 *
 * Such a call is recorded when it returns. If the process dies first, an end that another thread recorded behind it
 * would get its partner. So that thread puts the call in doubt, and the call settles the doubt when it returns. */
#ifndef RUNTIME_MPI_MESSAGES_BLOCKED_H
#define RUNTIME_MPI_MESSAGES_BLOCKED_H

#include "runtime/core/record/thread.h"
#include "runtime/mpi/common/call_state.h"

/* After the call has its communicator and order, and after its ends are recorded. The thread is not acquired. */
void blocked_begin(const struct mpi_call *call, enum spool_operation direction);
void blocked_end(const struct mpi_call *call);

/* Before an end is recorded. */
void blocked_overtake(struct thread *thread, enum spool_operation direction, struct message_end end);

#endif
