/* reader.h: a trace's well-formed records in time order, in constant memory. */
#ifndef ANALYZER_READ_READER_H
#define ANALYZER_READ_READER_H

#include "analyzer/read/block_reader.h"
#include "analyzer/read/record.h"
#include "analyzer/read/trace.h"

/* Hands all records to the visitor, if any, and says what is damaged. Exits if the window starts after the trace's end.
 *
 * The first reading trusts the file's order and the header's duration. It returns false if either was wrong, or
 * if there is damage. The caller must then discard what it has gathered and read again, which always succeeds. */
bool reader_read(struct trace *trace, record_visitor *visit, void *context);

/* Whether the file ends early, given the largest `reach` of its blocks and the sum of their `applications`. */
bool reader_is_truncated(const struct trace *trace, const struct file_end *end, uint64_t reach, int64_t applications);

#endif
