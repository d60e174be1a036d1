/* evidence.h: tells from a library or an object which MPI's binary interface it has (settings/mpi_layer.h). */
#ifndef INSTRUMENTER_MPI_EVIDENCE_H
#define INSTRUMENTER_MPI_EVIDENCE_H

#include "instrumenter/command/invocation.h"

/* For MPI's own library. NULL if the file's name has no version. */
char *evidence_of_library(const char *path);

/* The interface of the MPI that a shared library in the link needs, or NULL. */
const char *evidence_of_shared_inputs(const struct invocation *invocation);

/* Fails if an object in the link was compiled for another MPI than the chosen one. */
bool evidence_check_objects(const struct invocation *invocation, GError **error);

/* The same for archives. Only the link shows which of their members are used, so call it after the link; `output` is
 * NULL if that failed. */
bool evidence_check_archives(const struct invocation *invocation, const char *output, GError **error);

#endif
