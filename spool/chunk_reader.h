/* chunk_reader.h: reads the intact chunks of an events file in order, and skips damaged bytes between them. */
#ifndef SPOOL_CHUNK_READER_H
#define SPOOL_CHUNK_READER_H

#include "spool/format.h"

enum { CHUNK_BUFFER_BYTES = 2 * SPOOL_SLOT_BYTES };

struct chunk_reader {
	int fd;
	char *buffer;                /* of CHUNK_BUFFER_BYTES, aligned to 8 */
	uint64_t window, window_end; /* the part of the file that is in the buffer */
	uint64_t size, offset;
	uint64_t chunk_offset; /* of the chunk last returned */
	uint64_t skipped;      /* damaged bytes before intact chunks */
	uint64_t tail;         /* bytes after the last chunk, once the end is reached */
};

void chunk_reader_open(struct chunk_reader *reader, int fd, char *buffer);

/* Returns the next chunk whose checksum is right, followed by its body, or NULL at the end. */
const struct spool_chunk *chunk_reader_next(struct chunk_reader *reader);

/* Returns the first of `count` texts after a fixed part, or NULL if the chunk is too short for them. */
const char *chunk_texts(const struct spool_chunk *chunk, uint32_t fixed_bytes, int count);

#endif
