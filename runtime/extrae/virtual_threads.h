/* virtual_threads.h: the tasks that a runtime puts on its threads and takes off again. */
#ifndef RUNTIME_EXTRAE_VIRTUAL_THREADS_H
#define RUNTIME_EXTRAE_VIRTUAL_THREADS_H

#include "runtime/extrae/event_line.h"

/* Records an event of any type. A stacked type's value opens a level of the thread's virtual thread, and 0 closes one. */
void virtual_thread_event(struct event_line *line, uint32_t type, uint64_t value);

#endif
