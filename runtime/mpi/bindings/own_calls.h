/* own_calls.h: is included before every file of this module, and sends the tracer's own PMPI_ calls through c.c. In an
 * executable they would otherwise share a PMPI tool's references, which lead back to the wrappers (route.h). */
#ifndef RUNTIME_MPI_BINDINGS_OWN_CALLS_H
#define RUNTIME_MPI_BINDINGS_OWN_CALLS_H

#include "runtime/mpi/common/abi.h"

#define RENAME(function, Name) extern __typeof__(function) function __asm__("tracecc_mpi_own_" #Name);
#define ONLY_MPI_3
#define UNIQUE(...)
#define CALL(Name, ...) RENAME(PMPI_##Name, Name)
#define COUNTED CALL
#include "runtime/mpi/calls.def"
#undef RENAME
#undef ONLY_MPI_3
#undef UNIQUE
#undef CALL
#undef COUNTED

#endif
