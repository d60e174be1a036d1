#include "spool/chunk.h"

#include <libdeflate.h>
#include <string.h>

enum { READ_AHEAD = 4096, LONGEST_BODY = SPOOL_SLOT_BYTES };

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

/* Returns the bytes at the reader's offset, or NULL if the file has fewer. */
static const void *view(struct chunk_reader *reader, size_t bytes)
{
	if (reader->offset + bytes > reader->size)
		return NULL;
	if (reader->offset + bytes > reader->window_end) {
		reader->window = reader->offset;
		reader->window_end = reader->window +
		                     reader->read(reader->context, reader->buffer, bytes + READ_AHEAD, reader->window);
	}
	return reader->offset + bytes <= reader->window_end ? reader->buffer + (reader->offset - reader->window) : NULL;
}

const struct spool_chunk *chunk_reader_next(struct chunk_reader *reader)
{
	for (uint64_t start = reader->offset;; reader->offset += 8) {
		const struct spool_chunk *chunk = view(reader, sizeof *chunk);
		if (!chunk) {
			reader->tail = reader->size - start;
			return NULL;
		}
		if (chunk->magic != SPOOL_MAGIC || chunk->bytes % 8 || chunk->bytes > LONGEST_BODY)
			continue;
		size_t bytes = chunk->bytes;
		chunk = view(reader, sizeof *chunk + bytes);
		if (chunk && chunk->bytes == bytes &&
		    chunk->checksum == spool_chunk_checksum(chunk, chunk + 1, bytes)) {
			reader->skipped += reader->offset - start;
			reader->chunk_offset = reader->offset;
			reader->offset += sizeof *chunk + bytes;
			return chunk;
		}
	}
}

const char *chunk_texts(const struct spool_chunk *chunk, uint32_t fixed_bytes, int count)
{
	if (chunk->bytes < fixed_bytes || chunk->bytes > sizeof((struct spool_chunk_head *)NULL)->body)
		return NULL;
	const char *first = (const char *)(chunk + 1) + fixed_bytes, *end = (const char *)(chunk + 1) + chunk->bytes;
	for (const char *text = first; count--; text++)
		if (!(text = memchr(text, '\0', (size_t)(end - text))))
			return NULL;
	return first;
}
