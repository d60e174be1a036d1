/* block_reader.h: reads a .prv once, in the file's order. Several threads read and parse ahead of the visitor. */
#ifndef ANALYZER_READ_BLOCK_READER_H
#define ANALYZER_READ_BLOCK_READER_H

#include "analyzer/read/record.h"
#include "analyzer/read/trace.h"

struct file_end {
	uint64_t lines;
	bool unterminated; /* the last line has no newline */
	const char *error; /* why the file could not be read beyond those lines, or NULL */
};

/* The visitor gets one block at a time, on any thread, and may change its records. Shows progress on a terminal. */
struct file_end block_reader_read(const struct trace *trace, void (*visit)(void *context, struct record_block *block),
                                  void *context);

#endif
