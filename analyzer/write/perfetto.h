/* perfetto.h: writes the Trace Event JSON that Perfetto and Chrome's tracing page open.
 * A task is a process. A thread has one track for its frames and one for its states. */
#ifndef ANALYZER_WRITE_PERFETTO_H
#define ANALYZER_WRITE_PERFETTO_H

#include <stdio.h>

#include "analyzer/read/trace.h"

/* Writes the trace's window. False if the file must be thrown away and written again; see reader_read. */
bool perfetto_write(struct trace *trace, FILE *file);

#endif
