/* merger.h: makes the trace or the profile of a job that has just ended. The ranks call it in MPI_Finalize. At exit the
 * program's heap and libraries cannot be trusted, so the runtime starts it as a program of its own (main.c). */
#ifndef RUNTIME_MERGER_MERGER_H
#define RUNTIME_MERGER_MERGER_H

#include <stdbool.h>

#include "base/transport.h"

#define MERGER_PROGRAM "../libexec/tracecc/merge-at-exit" /* from the folder of the libraries */

/* These are also that program's arguments, in this order, which programs linked with earlier releases rely on. */
struct merger_task {
	const char *file;                          /* the process's events or last snapshot; NULL if it has none */
	const char *spool, *output, *start_folder; /* absolute */
	const char *replaces;                      /* not empty if the output replaces a file of that name */
	const char *const *other_files;            /* those of other ranks, up to a NULL */
};

/* Without a transport it uses `threads` threads, or with 0 as many as suit. It says what it wrote, or how to finish. */
void merger_run(const struct merger_task *task, struct transport *transport, int threads,
                void (*say)(const char *message), bool shows_progress);

#endif
