/* core_wait.h: notes in the trace that threads were ready to run but had no core, so that this is not taken for work. */
#ifndef RUNTIME_CORE_RECORD_CORE_WAIT_H
#define RUNTIME_CORE_RECORD_CORE_WAIT_H

#include "base/transport.h"

/* Leaves the time so far out, as that of MPI_Init. */
void core_wait_restart(void);

/* Collective. The first rank's note is then that of the whole job. */
void core_wait_gather(struct transport *transport);

#endif
