/* header.h: the first line of a .prv. */
#ifndef ANALYZER_READ_HEADER_H
#define ANALYZER_READ_HEADER_H

#include "analyzer/read/trace.h"

/* Fills in the trace's duration, nodes, applications, tasks and rows. Returns NULL, or what is wrong. */
const char *header_parse(const char *line, struct trace *trace);

#endif
