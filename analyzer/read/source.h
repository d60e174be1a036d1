/* source.h: the text of a .prv, plain or gzipped, from its start or from a place that an earlier reading noted. */
#ifndef ANALYZER_READ_SOURCE_H
#define ANALYZER_READ_SOURCE_H

#include <glib.h>
#include <stdint.h>
#include <zlib.h>

#include "base/array.h"

/* Where reading can start. All zeros is the start of the file. */
struct file_place {
	uint64_t text, lines; /* how much comes before it */
	uint64_t offset;      /* in the file */
	uint64_t skip;        /* the text between that offset and the place */
	/* Within a gzip member, the offset is that of a deflate block, which starts `bits` before it. */
	uint32_t in_member, bits;
};

struct text_source {
	int fd;
	bool is_gzip;
	uint64_t text, offset; /* how much has been read of the text, and of the file */
	const char *error;     /* why the text has ended early, or NULL */

	z_stream stream;
	unsigned char *input;
	bool in_member, lacks_header; /* the second if reading started within the member */
	bool notes_places;
	struct file_place block; /* the start of the current deflate block */
	GBytes *dictionary;      /* the 32 KiB of text before that */
};

#define SOURCE_DAMAGED "the compressed data is damaged"

/* A place within a member needs the dictionary that came with it. A failure only sets `error`. */
void source_open(struct text_source *source, const char *path, const struct file_place *start, GBytes *dictionary);
void source_close(struct text_source *source);

/* Returns how many bytes were read; 0 only at the end. */
size_t source_read(struct text_source *source, char *text, size_t most);

/* If a member of whole lines that gives its size comes next, and has at most `most` bytes of text, takes it without
 * inflating it and returns that length. Else 0. */
size_t source_take_member(struct text_source *source, struct bytes *member, uint64_t most);

/* The place of the last `unused` bytes that were read, but for its `lines`. False if reading cannot start there. */
bool source_place(const struct text_source *source, size_t unused, struct file_place *place, GBytes **dictionary);

#endif
