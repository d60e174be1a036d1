/* choice.h: which MPI a command is for. The first of these decides: a compiler such as mpicc; an MPI library in the link;
 * TRACECC_MPI; the MPI that a shared library in the link needs; the mpicc on the PATH; the build's first MPI. */
#ifndef INSTRUMENTER_MPI_CHOICE_H
#define INSTRUMENTER_MPI_CHOICE_H

#include "instrumenter/command/invocation.h"

/* Sets the toolchain's `mpi`. Fails if the user named an MPI for which there is no layer. */
bool choice_make(struct invocation *invocation, bool links, GError **error);

#endif
