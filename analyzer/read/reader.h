/* reader.h: a trace's good records in time order, in constant memory. */
#ifndef ANALYZER_READ_READER_H
#define ANALYZER_READ_READER_H

#include "analyzer/read/block_reader.h"
#include "analyzer/read/record.h"
#include "analyzer/read/trace.h"

/* Hands the records of the trace's window to the visitor, as clipper.h describes, and says what is damaged.
 * Exits if the window starts after the trace has ended.
 *
 * The first reading trusts the file's order and the header's duration. If either was wrong, or there is damage,
 * it returns false: the caller then throws away what it has gathered and reads again, which always succeeds. */
bool reader_read(struct trace *trace, record_visitor *visit, void *context);

/* Makes sure that the next reading succeeds, for an output that cannot be taken back. */
void reader_prepare(struct trace *trace);

/* Whether the records end before the trace does, given the sums of the blocks' `reach` and `applications`. */
bool reader_is_truncated(const struct trace *trace, const struct file_end *end, uint64_t reach, int64_t applications);

/* The exit status of a subcommand that has done its work on this trace. */
int reader_status(const struct trace *trace);

#endif
