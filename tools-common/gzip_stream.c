#include "tools-common/gzip_stream.h"

#include "base/gzip.h"

enum { MEMBER_BYTES = 1 << 20 };

struct gzip_stream {
	FILE *file;
	struct libdeflate_compressor *compressor;
	struct bytes text, member;
};

static bool write_member(struct gzip_stream *stream)
{
	size_t size = stream->text.count;
	stream->text.count = stream->member.count = 0;
	return gzip_append(stream->compressor, NULL, &stream->member, size ? stream->text.items : "", size) &&
	       fwrite(stream->member.items, stream->member.count, 1, stream->file) == 1;
}

static ssize_t write_stream(void *cookie, const char *data, size_t size)
{
	struct gzip_stream *stream = cookie;
	bool has_room = stream->text.count < MEMBER_BYTES || write_member(stream);
	return has_room && bytes_append(NULL, &stream->text, data, size) ? (ssize_t)size : 0;
}

static void free_stream(struct gzip_stream *stream)
{
	gzip_free(stream->compressor);
	free(stream->text.items);
	free(stream->member.items);
	free(stream);
}

static int close_stream(void *cookie)
{
	struct gzip_stream *stream = cookie;
	bool written = write_member(stream), closed = fclose(stream->file) == 0;
	free_stream(stream);
	return written && closed ? 0 : EOF;
}

FILE *gzip_stream(FILE *file)
{
	struct gzip_stream *stream = malloc(sizeof *stream);
	if (!stream)
		return NULL;
	*stream = (struct gzip_stream){.file = file, .compressor = gzip_new()};
	cookie_io_functions_t functions = {.write = write_stream, .close = close_stream};
	FILE *compressing = stream->compressor ? fopencookie(stream, "w", functions) : NULL;
	if (!compressing)
		free_stream(stream);
	return compressing;
}
