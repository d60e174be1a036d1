/* merger.h: makes the trace or the profile of a job that has just ended. The ranks call it in MPI_Finalize. At exit the
 * program's heap and libraries cannot be trusted, so the runtime starts it as a program of its own (main.c). */
#ifndef RUNTIME_MERGER_MERGER_H
#define RUNTIME_MERGER_MERGER_H

#include <stdbool.h>

#include "base/transport.h"

#define MERGER_PROGRAM "../libexec/tracecc/merge-at-exit" /* from the folder of the libraries */

/* Also that program's arguments, in this order. Programs that were linked with earlier releases pass them too. */
struct merger_task {
	const char *file;                          /* the process's events or last snapshot; NULL if it has none */
	const char *spool, *output, *start_folder; /* absolute */
	const char *replaces;                      /* not empty if the output replaces a file of that name */
};

/* Without a transport it uses threads: as many as suit, for 0. It says what it wrote, or how to finish. */
void merger_run(const struct merger_task *task, struct transport *transport, int threads,
                void (*say)(const char *message), bool shows_progress);

#endif
