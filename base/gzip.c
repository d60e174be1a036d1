#include "base/gzip.h"

#include <endian.h>
#include <libdeflate.h>

/* A member's text and its records fit in the cache of a core that reads them. */
enum { LEVEL = 1, MEMBER_TEXT_BYTES = 256 << 10 };

/* Deflate, no time, Unix; then one extra field, "Tc", whose four bytes follow. */
static const char header_start[GZIP_HEADER_BYTES - 4] = {31, (char)139, 8, 4, 0, 0, 0, 0, 0, 3, 8, 0, 'T', 'c', 4, 0};

static void put_word(char *out, size_t word)
{
	memcpy(out, &(uint32_t){htole32((uint32_t)word)}, sizeof(uint32_t));
}

static bool append_member(struct libdeflate_compressor *compressor, const struct allocator *allocator,
                          struct bytes *out, const char *text, size_t size)
{
	size_t bound = libdeflate_deflate_compress_bound(compressor, size);
	if (!ARRAY_RESERVE(allocator, *out, out->count + GZIP_HEADER_BYTES + bound + GZIP_TRAILER_BYTES))
		return false;
	char *member = memcpy(out->items + out->count, header_start, sizeof header_start),
	     *end = member + GZIP_HEADER_BYTES;
	end += libdeflate_deflate_compress(compressor, text, size, end, bound);
	put_word(end, libdeflate_crc32(0, text, size));
	put_word(end + 4, size);
	size_t length = (size_t)(end + GZIP_TRAILER_BYTES - member);
	put_word(member + sizeof header_start, size && text[size - 1] == '\n' ? length : 0);
	out->count += length;
	return true;
}

bool gzip_append(const struct allocator *allocator, struct bytes *out, const char *text, size_t size)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
	bool good = compressor;
	for (size_t done = 0; good;) {
		size_t least = done + MEMBER_TEXT_BYTES;
		const char *newline = least < size ? memchr(text + least, '\n', size - least) : NULL;
		size_t end = newline ? (size_t)(newline + 1 - text) : size;
		good = append_member(compressor, allocator, out, text + done, end - done);
		if ((done = end) == size)
			break;
	}
	libdeflate_free_compressor(compressor);
	return good;
}

uint32_t gzip_member_size(const char header[GZIP_HEADER_BYTES])
{
	uint32_t size;
	memcpy(&size, header + sizeof header_start, sizeof size);
	return memcmp(header, header_start, sizeof header_start) == 0 ? le32toh(size) : 0;
}
