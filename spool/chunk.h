/* chunk.h: writing and reading the chunks of an events file. */
#ifndef SPOOL_CHUNK_H
#define SPOOL_CHUNK_H

#include <stddef.h>

#include "spool/format.h"

/* A chunk's header, its fixed part and its texts. A block's words are not copied here. */
struct spool_chunk_head {
	struct spool_chunk chunk;
	char body[sizeof(struct spool_process) + 2 * SPOOL_TEXT_BYTES];
};

struct spool_chunk_parts {
	enum spool_chunk_kind kind;
	const void *fixed;
	size_t fixed_bytes;
	const char *texts[2]; /* up to the first NULL */
	const uint64_t *words;
	size_t word_count;
};

/* Fills `head` and returns how many of its bytes are used. */
size_t spool_chunk_build(struct spool_chunk_head *head, const struct spool_chunk_parts *parts);

/* Over the header and the first `bytes` of the body. */
uint32_t spool_chunk_checksum(const struct spool_chunk *chunk, const void *body, size_t bytes);

enum { CHUNK_BUFFER_BYTES = 2 * SPOOL_SLOT_BYTES };

/* Reads the intact chunks of a file in order, and skips damaged bytes between them. */
struct chunk_reader {
	size_t (*read)(void *context, void *data, size_t bytes, uint64_t offset); /* as file_read */
	void *context;
	char *buffer; /* of CHUNK_BUFFER_BYTES, aligned to 8 */
	uint64_t size;

	/* These start as 0. */
	uint64_t window, window_end; /* the part of the file that is in the buffer */
	uint64_t offset;
	uint64_t chunk_offset; /* of the chunk last returned */
	uint64_t skipped;      /* damaged bytes before intact chunks */
	uint64_t tail;         /* bytes after the last chunk, once the end is reached */
};

/* Returns the next chunk whose checksum is right, followed by its body, or NULL at the end. */
const struct spool_chunk *chunk_reader_next(struct chunk_reader *reader);

/* Returns the first of `count` texts after a fixed part, or NULL if the chunk is too short for them. */
const char *chunk_texts(const struct spool_chunk *chunk, uint32_t fixed_bytes, int count);

#endif
