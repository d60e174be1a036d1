/* mpif.c: the wrappers for mpif.h and `use mpi`. */
#define ROUTES tracecc_mpi_fortran_routes
#define LARGE_COUNTS 0
#define TELL_CONSTANTS tracecc_mpi_tell_mpif_
#define SYMBOL(stem, buffer) stem "_"
#define PROFILING_PREFIX "pmpi"
#define BUFFER_ADDRESS(buffer) (buffer)
/* For -fsecond-underscore. */
#define SPELLINGS(name, symbol, parameters) \
	PUBLIC void alias_##name parameters __asm__("mpi" symbol "_") __attribute__((weak, alias("wrap_" #name)));
#include "runtime/mpi/bindings/fortran.h"

DEFINE_ROUTES(tracecc_mpi_fortran_routes)

/* `use mpi` calls these when the address is a C_PTR. */
WRAP(ROUTINE_Win_allocate, never, win_allocate_cptr, "_win_allocate_cptr", WIN_ALLOCATE)
WRAP(ROUTINE_Win_allocate_shared, never, win_allocate_shared_cptr, "_win_allocate_shared_cptr", WIN_ALLOCATE)
