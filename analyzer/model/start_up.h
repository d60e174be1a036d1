/* start_up.h: the window that leaves MPI's start-up and shut-down out. It runs from the last rank's leaving MPI_Init
 * to the last rank's entering MPI_Finalize. An end that the trace does not show stays the trace's own. */
#ifndef ANALYZER_MODEL_START_UP_H
#define ANALYZER_MODEL_START_UP_H

#include "analyzer/read/trace.h"

/* Gives the trace that window, unless it has another or has bursts. Its end is known only once the next pass reaches it.
 * So that pass may hand over states that end after the window, and it does not leave the frames that are open there. */
void start_up_skip(struct trace *trace);

/* That pass, for pass_read. */
bool start_up_read(struct trace *trace, record_visitor *visit, void *context);

#endif
