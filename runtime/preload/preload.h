/* preload.h: the start of a process under tracerun. */
#ifndef RUNTIME_PRELOAD_PRELOAD_H
#define RUNTIME_PRELOAD_PRELOAD_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/preload/origin.h"

/* Runs as a constructor, or earlier if another library's constructor creates a thread. */
void preload_start(void);

/* Whether this is the traced process, and not a launcher, a helper or a child. */
bool preload_is_traced(void);

/* Whether every thread needs a row from its start, for counters or samples. */
extern _Atomic bool preload_measures_threads;

/* Returns a path whose first `length` bytes are the folder of Tracecc's libraries. */
const char *preload_folder(size_t *length) PRELOAD_API(preload_folder);

/* Says why the program's MPI is not recorded. */
void preload_notice_other_mpi(const char *obstacle);

/* While a thread has set this to what children_expect returns, the programs that it starts run under tracerun. */
extern THREAD_LOCAL const char *preload_child_variable PRELOAD_API(child_variable);

#endif
