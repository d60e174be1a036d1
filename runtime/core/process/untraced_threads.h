/* untraced_threads.h: notices threads that work but have no row, so that no efficiency is computed as if they were
 * absent. */
#ifndef RUNTIME_CORE_PROCESS_UNTRACED_THREADS_H
#define RUNTIME_CORE_PROCESS_UNTRACED_THREADS_H

#include "runtime/core/api.h"

/* For a process in which only the main thread is traced: adds a note to the trace if other threads have used a fair
 * part of the CPU time. Needs an acquired thread. */
void untraced_threads_note(void) CORE_API(unseen_note_threads);

#endif
