/* streams.h: writes out what the program has buffered, so that its results do not wait for the merge, or die with it. */
#ifndef RUNTIME_CORE_PROCESS_STREAMS_H
#define RUNTIME_CORE_PROCESS_STREAMS_H

/* Flushes C's streams, except those that another thread is using. It needs no more stack than exit does. */
void streams_flush_c(void);

/* Flushes gfortran's units. Not for exit, where they have been closed already. */
void streams_flush_fortran(void);

#endif
