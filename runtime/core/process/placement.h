/* placement.h: where the run took place: the job, its settings, and the CPUs of each thread. */
#ifndef RUNTIME_CORE_PROCESS_PLACEMENT_H
#define RUNTIME_CORE_PROCESS_PLACEMENT_H

#include "runtime/core/record/thread.h"

extern struct observer placement_observer;

/* Adds the thread's CPU to its last timed event, if that has changed. */
void placement_follow(struct thread *thread);

#endif
