/* block_reader.h: reads a .prv once, in the file's order. Several threads inflate and parse ahead of the visitor. */
#ifndef ANALYZER_READ_BLOCK_READER_H
#define ANALYZER_READ_BLOCK_READER_H

#include "analyzer/read/record.h"
#include "analyzer/read/source.h"
#include "analyzer/read/trace.h"

/* Whole lines of a file. */
struct file_part {
	struct file_place start;
	GBytes *dictionary;
	uint64_t end;         /* in the text */
	size_t place_spacing; /* if not 0, blocks come with their places, and are no longer than this where lines allow */
	const struct record_filter *filter; /* may be NULL; see parser_parse_some */
};

#define WHOLE_FILE ((struct file_part){.end = UINT64_MAX})

struct file_end {
	uint64_t text, lines;
	bool unterminated; /* the last line has no newline */
	const char *error; /* why the file could not be read beyond those lines, or NULL */
};

/* Gets one block at a time, on any thread, and may change its records. Returns whether to go on. */
typedef bool block_visitor(void *context, struct record_block *block);

/* Shows progress on a terminal. */
struct file_end block_reader_read(const struct trace *trace, struct file_part part, block_visitor *visit,
                                  void *context);

#endif
