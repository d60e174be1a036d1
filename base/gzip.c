#include "base/gzip.h"

#include <libdeflate.h>

enum { LEVEL = 1 };

bool gzip_append(const struct allocator *allocator, struct bytes *out, const void *data, size_t size)
{
	size_t bound = libdeflate_gzip_compress_bound(NULL, size);
	struct libdeflate_compressor *compressor =
		ARRAY_RESERVE(allocator, *out, out->count + bound) ? libdeflate_alloc_compressor(LEVEL) : NULL;
	if (!compressor)
		return false;
	out->count += libdeflate_gzip_compress(compressor, data, size, out->items + out->count, bound);
	libdeflate_free_compressor(compressor);
	return true;
}
