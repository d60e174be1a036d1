/* other_threads.h: what the process's other threads do, whether or not they have rows. */
#ifndef RUNTIME_CORE_PROCESS_OTHER_THREADS_H
#define RUNTIME_CORE_PROCESS_OTHER_THREADS_H

#include <stdbool.h>

#include "runtime/core/api.h"

/* Before and after PMPI_Init. If the caller was the program's only thread, those that appear between are MPI's own. */
void other_threads_before_mpi(void);
void other_threads_after_mpi(void);

/* False only if every other thread is known to be MPI's, the tracer's, or an idle OpenMP worker. */
bool other_threads_may_run(void);

/* For a process in which only the main thread is traced: adds a note if other threads have used a fair part of the CPU
 * time, so that no efficiency is computed as if they were absent. Needs an acquired thread. */
void other_threads_note_untraced(void) CORE_API(other_threads_note_untraced);

#endif
