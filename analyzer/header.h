/* header.h: the first line of a .prv. */
#ifndef ANALYZER_HEADER_H
#define ANALYZER_HEADER_H

#include "analyzer/trace.h"

/* Fills in the trace's duration, nodes, applications, tasks and rows. Returns NULL, or what is wrong. */
const char *header_parse(const char *line, struct trace *trace);

#endif
