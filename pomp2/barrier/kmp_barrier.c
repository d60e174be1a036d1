/* kmp_barrier.c: the barriers that Clang calls. */
#include "pomp2/barrier/barrier.h"

BARRIER(__kmpc_barrier, (void *place, int32_t thread), (place, thread))
CANCELLABLE_BARRIER(int32_t, __kmpc_cancel_barrier, (void *place, int32_t thread), (place, thread))
