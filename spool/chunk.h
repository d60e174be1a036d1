/* chunk.h: putting a chunk of the events file together. */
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

/* The checksum of a chunk over its header and the first `bytes` of its body. */
uint32_t spool_chunk_checksum(const struct spool_chunk *chunk, const void *body, size_t bytes);

#endif
