/* threads.h: the visitor that turns a trace into steps. It has frames, OpenMP's teams and counters, and leaves the rest
 * of MPI to mpi.h. */
#ifndef ANALYZER_WRITE_OTF2_THREADS_H
#define ANALYZER_WRITE_OTF2_THREADS_H

#include "analyzer/write/otf2/mpi.h"

void thread_steps_attach(struct model *model, struct archive_definitions *definitions, struct steps *steps,
                         struct mpi_steps *mpi);

#endif
