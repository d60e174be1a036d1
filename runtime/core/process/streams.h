/* streams.h: writes out what the program has buffered, so that its results do not wait for the merge, or die with it. */
#ifndef RUNTIME_CORE_PROCESS_STREAMS_H
#define RUNTIME_CORE_PROCESS_STREAMS_H

/* Flushes C's streams, but for any that another thread is using. It needs no more stack than exit does. */
void streams_flush_c(void);

/* Likewise gfortran's units, which at exit have closed already. */
void streams_flush_fortran(void);

#endif
