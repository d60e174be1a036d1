/* mpi_check.h: refuses a link against another MPI than the runtime's, whose handles would mean nothing to it. */
#ifndef INSTRUMENTER_LINK_MPI_CHECK_H
#define INSTRUMENTER_LINK_MPI_CHECK_H

#include "instrumenter/driver/driver.h"

bool mpi_check(const struct driver *driver, GError **error);

/* Returns NAME for -lNAME, libNAME.so or libNAME.a; else NULL. */
char *mpi_check_library_name(const struct argument *argument);

/* Returns the file that such an argument of `command` stands for, taking -lNAME for a shared library; or NULL. */
char *mpi_check_locate(const struct driver *driver, const struct command *command, const struct argument *library);

#endif
