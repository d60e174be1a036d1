/* gomp_barrier.c: the barriers that GCC calls. */
#include "pomp2/barrier/barrier.h"

BARRIER(GOMP_barrier, (void), ())
BARRIER(GOMP_loop_end, (void), ())
BARRIER(GOMP_sections_end, (void), ())
CANCELLABLE_BARRIER(bool, GOMP_barrier_cancel, (void), ())
CANCELLABLE_BARRIER(bool, GOMP_loop_end_cancel, (void), ())
CANCELLABLE_BARRIER(bool, GOMP_sections_end_cancel, (void), ())
