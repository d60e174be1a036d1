/* message_tally.h: counts the sends and receives that the trace hides, so that one record stands for thousands. */
#ifndef RUNTIME_MPI_MESSAGES_MESSAGE_TALLY_H
#define RUNTIME_MPI_MESSAGES_MESSAGE_TALLY_H

#include "runtime/core/record/thread.h"

/* Whether the tally holds counts that are not in the spool yet. */
extern _Atomic bool message_tally_is_due;

void message_tally_add(struct thread *thread, enum spool_operation direction, struct message_end *end);
void message_tally_write(struct thread *thread);

#endif
