#include "base/gzip.h"

#include <libdeflate.h>

enum { LEVEL = 1 };

struct libdeflate_compressor *gzip_new(void)
{
	return libdeflate_alloc_compressor(LEVEL);
}

void gzip_free(struct libdeflate_compressor *compressor)
{
	libdeflate_free_compressor(compressor);
}

bool gzip_append(struct libdeflate_compressor *compressor, const struct allocator *allocator, struct bytes *out,
                 const void *data, size_t size)
{
	size_t bound = libdeflate_gzip_compress_bound(compressor, size);
	if (!ARRAY_RESERVE(allocator, *out, out->count + bound))
		return false;
	out->count += libdeflate_gzip_compress(compressor, data, size, out->items + out->count, bound);
	return true;
}
