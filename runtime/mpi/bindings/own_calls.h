/* own_calls.h: is included before every file of this module, and sends the tracer's own PMPI_ calls through c.c. In an
 * executable they would otherwise share a PMPI tool's references, which lead back to the wrappers (route.h). */
#ifndef RUNTIME_MPI_BINDINGS_OWN_CALLS_H
#define RUNTIME_MPI_BINDINGS_OWN_CALLS_H

#include <mpi.h>

#include "runtime/mpi/bindings/parameters.h"

#ifdef HAVE_MPIX_Barrier_init
#include <mpi-ext.h>
#endif

#define RENAME(function, Name) extern __typeof__(function) function __asm__("tracecc_mpi_own_" #Name);
#define UNIQUE(...)
#define CALL(Name, ...) RENAME(PASTE(PASTE(PMPI, C_INFIX), _##Name), Name)
#define COUNTED CALL
#include "runtime/mpi/calls.def"
#undef RENAME
#undef UNIQUE
#undef CALL
#undef COUNTED

#endif
