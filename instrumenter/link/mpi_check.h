/* mpi_check.h: refuses a link against another MPI than the runtime's. The runtime would misread that MPI's handles. */
#ifndef INSTRUMENTER_LINK_MPI_CHECK_H
#define INSTRUMENTER_LINK_MPI_CHECK_H

#include "instrumenter/command/invocation.h"

bool mpi_check(const struct invocation *invocation, GError **error);

#endif
