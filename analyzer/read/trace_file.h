/* trace_file.h: opens a trace, reading its header, its .pcf and its .row. */
#ifndef ANALYZER_READ_TRACE_FILE_H
#define ANALYZER_READ_TRACE_FILE_H

#include "analyzer/read/trace.h"

/* NULL after saying why the file is not a trace that can be read. */
struct trace *trace_file_open(const char *path, struct time_window window);
void trace_file_close(struct trace *trace);

/* A quiet copy, which another thread can read meanwhile. It borrows what reading does not change. */
struct trace *trace_file_twin(const struct trace *trace);

typedef struct trace Trace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_file_close)

#endif
