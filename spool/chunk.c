#include "spool/chunk.h"

#include <libdeflate.h>
#include <string.h>

uint32_t spool_chunk_checksum(const struct spool_chunk *chunk, const void *body, size_t bytes)
{
	const size_t from = offsetof(struct spool_chunk, version), to = offsetof(struct spool_chunk, checksum);
	return libdeflate_crc32(libdeflate_crc32(0, (const char *)chunk + from, to - from), body, bytes);
}

size_t spool_chunk_build(struct spool_chunk_head *head, const struct spool_chunk_parts *parts)
{
	size_t used = parts->fixed_bytes;
	if (used)
		memcpy(head->body, parts->fixed, used);
	for (size_t i = 0; i < 2 && parts->texts[i]; i++) {
		size_t length = strnlen(parts->texts[i], SPOOL_TEXT_BYTES - 1);
		memcpy(head->body + used, parts->texts[i], length);
		used += length;
		head->body[used++] = '\0';
	}
	while (used % 8)
		head->body[used++] = '\0';

	struct spool_chunk *chunk = &head->chunk;
	*chunk = (struct spool_chunk){SPOOL_MAGIC, SPOOL_VERSION, (uint16_t)parts->kind,
	                              (uint32_t)(used + 8 * parts->word_count), 0};
	chunk->checksum = spool_chunk_checksum(chunk, head->body, used);
	if (parts->word_count)
		chunk->checksum = libdeflate_crc32(chunk->checksum, parts->words, 8 * parts->word_count);
	return sizeof *chunk + used;
}
