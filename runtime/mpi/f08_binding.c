/* f08_binding.c: the wrappers for `use mpi_f08`. */
#include "runtime/mpi/f08_binding.h"

#define LARGE_COUNTS 0
#define SYMBOL(stem, buffer) stem "_f08" buffer "_"
#include "runtime/mpi/fortran_binding.h"
