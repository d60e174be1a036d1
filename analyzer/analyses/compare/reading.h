/* reading.h: makes a run of a trace or of a profile. */
#ifndef ANALYZER_ANALYSES_COMPARE_READING_H
#define ANALYZER_ANALYSES_COMPARE_READING_H

#include "analyzer/analyses/compare/run.h"

/* Reads the trace's window. */
struct compared_run reading_trace(struct trace *trace);

/* Unless `whole` is set, MPI_Init and MPI_Finalize are left out. False after saying what is wrong with the file.
 * Exits if the build lacks Jansson. */
bool reading_profile(const char *path, bool whole, struct compared_run *run);

#endif
