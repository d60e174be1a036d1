/* f08_large.c: the wrappers for the large-count forms of `use mpi_f08`. */
#include "runtime/mpi/bindings/f08.h"

#define LARGE_COUNTS 1
#define SYMBOL(stem, buffer) stem "_f08" buffer "_large_"
#include "runtime/mpi/bindings/fortran.h"
