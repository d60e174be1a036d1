/* untraced_threads.h: notices threads that work without being followed, so that no efficiency is computed as if they were not there. */
#ifndef RUNTIME_CORE_PROCESS_UNTRACED_THREADS_H
#define RUNTIME_CORE_PROCESS_UNTRACED_THREADS_H

#include "runtime/core/api.h"

/* For a process in which only the main thread is followed: says so in the trace if the others have used a fair part of
 * the CPU time. Needs an acquired thread. */
void untraced_threads_note(void) CORE_API(unseen_note_threads);

#endif
