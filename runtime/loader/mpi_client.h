/* mpi_client.h: sends the MPI calls of the program and of its libraries to the wrappers, and reports those that escape. */
#ifndef RUNTIME_LOADER_MPI_CLIENT_H
#define RUNTIME_LOADER_MPI_CLIENT_H

#include "runtime/loader/object.h"

/* `fresh`: none of the object's code has run, so pointers among its variables may be changed too. */
void mpi_client_bind(const struct object *object, bool fresh);

/* Makes the end of recording say which MPI calls were not seen. */
void mpi_client_watch(void);

#endif
