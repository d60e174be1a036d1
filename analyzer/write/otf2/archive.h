/* archive.h: a trace as an OTF2 archive, for Vampir and Scalasca. */
#ifndef ANALYZER_WRITE_OTF2_ARCHIVE_H
#define ANALYZER_WRITE_OTF2_ARCHIVE_H

#include "analyzer/read/trace.h"

#define ARCHIVE_NAME "traces"

/* Writes the trace's window into a folder, which appears only when it is whole and replaces none but an empty one. Exits,
 * after saying why, if it cannot. */
void archive_write(struct trace *trace, const char *folder);

#endif
