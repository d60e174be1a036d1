/* hooks.h: what rewritten code calls besides OPARI2's POMP2 interface. Programs do not include it.
 * A region is a static pointer that starts as NULL; a description is a string in OPARI2's form. Each function also has
 * a Fortran form: the same name with an underscore, arguments by reference, and the description's length last. */
#ifndef TRACECC_HOOKS_H
#define TRACECC_HOOKS_H

#include <stdint.h>

/* Stands for POMP2_Parallel_begin in a region that has no closing barrier of ours. `team` is the handle that
 * POMP2_Parallel_fork gave. The thread then waits from POMP2_Parallel_end until POMP2_Parallel_join. */
void tracecc_parallel_begin(void **region, int64_t team);

/* These stand for the region's beginning and end, on the thread that meets it, around a combined construct that has no
 * place for hooks within. */
void tracecc_whole_begin(void **region, int64_t team);
void tracecc_whole_end(void **region, int64_t team);

/* Around any call of the OpenMP library that starts a team. The first returns the team if the call is such a
 * construct's, else 0; each of its threads then calls the last two around its work. No Fortran form. */
int64_t tracecc_whole_claim(void);
void tracecc_whole_release(int64_t team);
void tracecc_whole_member_begin(int64_t team);
void tracecc_whole_member_end(int64_t team);

/* For a league that begins in such a construct. The first returns its region, or NULL; the others surround each further
 * team's work. No Fortran form. */
void **tracecc_whole_region(void);
int64_t tracecc_whole_team_begin(void **region);
void tracecc_whole_team_end(int64_t team);

/* Around a construct that POMP2 lacks: regionType taskloop, taskgroup, taskyield or target. */
void tracecc_construct_enter(void **region, int64_t *task, const char *description);
void tracecc_construct_exit(void **region, int64_t task);

/* Last within a taskgroup's block, where the wait for its tasks begins. */
void tracecc_taskgroup_wait(void **region, int64_t task);

/* These have no Fortran form. The first returns the taskloop that the thread has just entered, or NULL; the thread then
 * waits until it leaves the construct. The other two surround each of the loop's tasks. */
void **tracecc_taskloop_claim(void);
void tracecc_taskloop_task_begin(void **region);
void tracecc_taskloop_task_end(void **region);

/* Around any call of the OpenMP library's barrier. It is shown if it closes a loop or `sections`. No Fortran form. */
int64_t tracecc_closing_barrier_enter(void);
void tracecc_closing_barrier_exit(int64_t task);

#endif
