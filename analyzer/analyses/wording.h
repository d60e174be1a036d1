/* wording.h: parts of the sentences that the analyses write. Each text lasts until the process ends, and equal texts
 * have the same address. */
#ifndef ANALYZER_ANALYSES_WORDING_H
#define ANALYZER_ANALYSES_WORDING_H

#include "analyzer/read/trace.h"
#include "tools-common/intern.h"

const char *wording_time(uint64_t time);

/* The text with a capital first letter. */
const char *wording_capital(const char *text);

/* "rank 3" or "ranks 0-2, 7", from an ascending array of uint32_t. A long list ends in the number of further ranks. */
const char *wording_ranks(const GArray *ranks);

/* "a.c:12" from a value of a line type; "" if the line is not known. */
const char *wording_line(const struct trace *trace, uint32_t type, int64_t value);

/* "NAME (a.c:12)". The name alone if the line is "", or is part of the name. */
const char *wording_place(const char *name, const char *line);

#endif
