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

#endif
