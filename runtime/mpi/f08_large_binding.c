/* f08_large_binding.c: the wrappers for the large-count forms of `use mpi_f08`. */
#include "runtime/mpi/f08_binding.h"

#define LARGE_COUNTS 1
#define SYMBOL(stem, buffer) stem "_f08" buffer "_large_"
#include "runtime/mpi/fortran_binding.h"
