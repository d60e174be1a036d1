/* mpi_library.h: recognises MPI's libraries and names, whichever MPI it is. */
#ifndef RUNTIME_LOADER_MPI_LIBRARY_H
#define RUNTIME_LOADER_MPI_LIBRARY_H

#include "runtime/loader/object.h"

enum mpi_language { MPI_IN_C, MPI_IN_FORTRAN, MPI_IN_F08, MPI_IN_NONE };

static inline bool mpi_library_is_profiling(const char *name)
{
	return *name == 'P' || *name == 'p';
}

/* The binding of a function that an object imports. Profiling names count too, since an object that uses only those may
 * be a PMPI library. */
enum mpi_language mpi_library_language(const struct reference *reference);

/* Whether an object is MPI's C library. */
bool mpi_library_is_core(const struct object *object);

/* Whether an object is that library, one of its language bindings, or a component that it loads. */
bool mpi_library_is_part(const struct object *object) LOADER_API(mpi_library_is_part);

/* Whether an object is a serial stub of MPI, as some solvers include: it has an MPI_Init that starts no MPI. */
bool mpi_library_is_stub(const struct object *object) LOADER_API(mpi_library_is_stub);

#endif
