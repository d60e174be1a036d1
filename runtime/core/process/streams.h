/* streams.h: writes out what the program has buffered, so that its results do not wait for the merge, or die with it. */
#ifndef RUNTIME_CORE_PROCESS_STREAMS_H
#define RUNTIME_CORE_PROCESS_STREAMS_H

#include <stdbool.h>

/* Flushes C's streams, except those that another thread is using. It needs no more stack than exit does. */
void streams_flush_c(void);

/* Flushes gfortran's units too, so it is not for exit, where they have been closed. C++'s cout and clog have no lock,
 * and are flushed only if no other thread may be using them. */
void streams_flush_all(bool is_alone);

#endif
