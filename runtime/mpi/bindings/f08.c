/* f08.c: the wrappers for `use mpi_f08`. */
#include "runtime/mpi/bindings/f08.h"

#define LARGE_COUNTS 0
#define SYMBOL(stem, buffer) stem "_f08" buffer "_"
#include "runtime/mpi/bindings/fortran.h"

DEFINE_ROUTES(tracecc_mpi_f08_routes)
