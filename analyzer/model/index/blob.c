#include "analyzer/model/index/blob.h"

#include <libdeflate.h>

#include "analyzer/read/trace.h"
#include "base/system/file.h"

enum { HELD_BYTES = 1 << 20, LEVEL = 1 };

void blob_flush(struct blob_file *file)
{
	file->has_failed = file->has_failed ||
	                   file_write(file->fd, file->held.items, file->held.count, file->size - file->held.count) != 0;
	file->held.count = 0;
}

struct blob blob_append(struct blob_file *file, const void *data, size_t size)
{
	if (file->held.count > HELD_BYTES)
		blob_flush(file);
	bytes_append(&trace_allocator, &file->held, data, size);
	file->size += size;
	return (struct blob){file->size - size, (uint32_t)size, size ? libdeflate_crc32(0, data, size) : 0};
}

GBytes *blob_read(const struct blob_file *file, struct blob blob)
{
	if (blob.size > file->size)
		return NULL;
	g_autofree char *data = g_malloc(blob.size + 1);
	bool good = file_read(file->fd, data, blob.size, blob.offset) == blob.size &&
	            libdeflate_crc32(0, data, blob.size) == blob.checksum;
	return good ? g_bytes_new_take(g_steal_pointer(&data), blob.size) : NULL;
}

/* The length of the data comes first. */
struct blob blob_append_deflated(struct blob_file *file, const void *data, size_t size)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
	if (!compressor)
		g_error("out of memory");
	size_t bound = libdeflate_deflate_compress_bound(compressor, size);
	g_autofree size_t *packed = g_malloc(sizeof *packed + bound);
	*packed = size;
	size = libdeflate_deflate_compress(compressor, data, size, packed + 1, bound);
	libdeflate_free_compressor(compressor);
	return blob_append(file, packed, sizeof *packed + size);
}

GBytes *blob_read_deflated(const struct blob_file *file, struct blob blob)
{
	g_autoptr(GBytes) bytes = blob.size > sizeof(size_t) ? blob_read(file, blob) : NULL;
	const size_t *packed = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
	char *data = packed ? g_try_malloc(*packed + 1) : NULL;
	struct libdeflate_decompressor *inflater = data ? libdeflate_alloc_decompressor() : NULL;
	bool good = inflater && libdeflate_deflate_decompress(inflater, packed + 1, blob.size - sizeof *packed, data,
	                                                      *packed, NULL) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	if (good)
		return g_bytes_new_take(data, *packed);
	g_free(data);
	return NULL;
}
