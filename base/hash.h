/* hash.h: hashes for tables and IDs. No file format depends on the values. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
	return hash ^ hash >> 29;
}

/* 32 good bits, for the slot of a table. */
static inline size_t hash_pair(uint64_t major, uint64_t minor)
{
	uint64_t mixed = (major * 0xd6e8feb86659fd93 + minor) * 0x9e3779b97f4a7c15;
	return (size_t)((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93 >> 32);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
	const char *bytes = data;
	uint64_t word;
	for (hash += size; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
		memcpy(&word, bytes, sizeof word);
		hash = hash_word(hash, word);
	}
	for (word = 1; size; size--)
		word = word << 8 | (unsigned char)*bytes++;
	return hash_word(hash, word);
}

/* NULL counts as the empty text. */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
	return hash_bytes(hash, text, text ? strlen(text) : 0);
}

#endif
