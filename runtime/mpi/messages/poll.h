/* poll.h: polls that find nothing are counted and timed. A streak of them with no work between shows as one wait. */
#ifndef RUNTIME_MPI_MESSAGES_POLL_H
#define RUNTIME_MPI_MESSAGES_POLL_H

#include "runtime/core/record/thread.h"
#include "runtime/mpi/common/behaviour.h"

void poll_start(void);

/* Like thread_acquire, but leaves this thread's wait open. */
struct thread *poll_acquire(void);

/* Accounts for a poll that ended at `ticks`. Returns whether to record it as a call. */
bool poll_end(const struct mpi_call *call, uint64_t ticks);

/* Adds the count and the time of the failed polls to the last timed event. */
void poll_report(struct thread *thread, enum poll_kind kind);

/* Records the calling thread's failed polls that no successful one has reported. */
void poll_finish(void);

enum poll_result poll_flag_is_set(const struct mpi_call *call);

#endif
