/* hooks.h: what rewritten code calls besides OPARI2's POMP2 interface. Programs do not include it.
 * A region is a static pointer that starts as NULL; a description is a string in OPARI2's form. Each function also has
 * a Fortran form: the same name with an underscore, arguments by reference, and the description's length last. */
#ifndef TRACECC_HOOKS_H
#define TRACECC_HOOKS_H

#include <stdint.h>

/* Stands for POMP2_Parallel_begin in a region that has no closing barrier of ours. `team` is the handle that
 * POMP2_Parallel_fork gave. The thread then waits from POMP2_Parallel_end until POMP2_Parallel_join. */
void tracecc_parallel_begin(void **region, int64_t team);

/* Around a combined construct that has no place for hooks within. They record nothing themselves: they name the region
 * that the OpenMP library is about to start. */
void tracecc_combined_enter(void **region, const char *description);
void tracecc_combined_exit(void **region);

/* Around a construct that POMP2 lacks: regionType taskloop, taskgroup, taskyield, target, sink or source. */
void tracecc_construct_enter(void **region, int64_t *task, const char *description);
void tracecc_construct_exit(void **region, int64_t task);

/* Last within a taskgroup's block, where the wait for its tasks begins. */
void tracecc_taskgroup_wait(void **region, int64_t task);

#endif
