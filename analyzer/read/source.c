#include "analyzer/read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "analyzer/read/trace.h"
#include "base/gzip.h"
#include "base/system/file.h"

enum { INPUT_BYTES = 64 << 10, DICTIONARY_BYTES = 1 << MAX_WBITS, WITH_GZIP_HEADER = 16 };

/* Bits of a z_stream's data_type. */
enum { UNUSED_BITS = 7, IN_LAST_BLOCK = 64, AFTER_BLOCK = 128 };

static size_t read_at(struct text_source *source, void *data, size_t size, uint64_t offset)
{
	errno = 0;
	size_t count = file_read(source->fd, data, size, offset);
	if (count < size && errno && errno != EINTR)
		source->error = g_strerror(errno);
	return count;
}

static bool member_starts(struct text_source *source, uint64_t offset)
{
	char magic[2];
	return read_at(source, magic, sizeof magic, offset) == sizeof magic &&
	       memcmp(magic, "\x1f\x8b", sizeof magic) == 0;
}

static void enter_member(struct text_source *source, const struct file_place *start, GBytes *dictionary)
{
	unsigned char byte = 0;
	gsize size;
	const void *data = g_bytes_get_data(dictionary, &size);
	read_at(source, &byte, 1, start->offset - 1);
	inflatePrime(&source->stream, (int)start->bits, byte >> (8 - start->bits));
	if (size)
		inflateSetDictionary(&source->stream, data, (uInt)size);
	source->in_member = source->lacks_header = true;
}

void source_open(struct text_source *source, const char *path, const struct file_place *start, GBytes *dictionary)
{
	*source = (struct text_source){open(path, O_RDONLY | O_CLOEXEC), .text = start->text - start->skip,
	                               .offset = start->offset};
	if (source->fd < 0)
		source->error = g_strerror(errno);
	if (source->fd < 0 || !(source->is_gzip = member_starts(source, 0)))
		return;
	if (inflateInit2(&source->stream, -MAX_WBITS) != Z_OK)
		g_error("out of memory");
	source->input = g_malloc(INPUT_BYTES);
	if (start->in_member)
		enter_member(source, start, dictionary);
	for (char skipped[INPUT_BYTES]; source->text < start->text;)
		if (!source_read(source, skipped, MIN(sizeof skipped, start->text - source->text)))
			break;
}

void source_close(struct text_source *source)
{
	if (source->fd >= 0)
		close(source->fd);
	inflateEnd(&source->stream);
	g_free(source->input);
	g_bytes_unref(source->dictionary);
}

static void note_block(struct text_source *source, uint64_t text)
{
	uInt size = 0;
	unsigned char *dictionary = g_malloc(DICTIONARY_BYTES);
	inflateGetDictionary(&source->stream, dictionary, &size);
	g_bytes_unref(source->dictionary);
	source->dictionary = g_bytes_new_take(dictionary, size);
	source->block = (struct file_place){text, .offset = source->offset - source->stream.avail_in, .in_member = true,
	                                    .bits = (uint32_t)source->stream.data_type & UNUSED_BITS};
}

/* Stops at the member's end, since the next one may be for source_take_member. */
static size_t inflate_member(struct text_source *source, char *text, size_t most)
{
	z_stream *stream = &source->stream;
	stream->next_out = (unsigned char *)text;
	stream->avail_out = (uInt)most;
	while (stream->avail_out && source->in_member && !source->error) {
		if (!stream->avail_in) {
			stream->next_in = source->input;
			source->offset += stream->avail_in =
				(uInt)read_at(source, source->input, INPUT_BYTES, source->offset);
		}
		int status = inflate(stream, source->notes_places ? Z_BLOCK : Z_NO_FLUSH);
		if (status == Z_STREAM_END) {
			source->offset -= stream->avail_in;
			source->offset += source->lacks_header ? GZIP_TRAILER_BYTES : 0;
			stream->avail_in = 0;
			source->in_member = source->lacks_header = false;
		} else if (status == Z_BUF_ERROR) {
			source->error = source->error ? source->error : "the compressed file is truncated";
		} else if (status != Z_OK) {
			source->error = SOURCE_DAMAGED;
			return 0;
		} else if (source->notes_places && (stream->data_type & (AFTER_BLOCK | IN_LAST_BLOCK)) == AFTER_BLOCK) {
			note_block(source, source->text + most - stream->avail_out);
		}
	}
	return most - stream->avail_out;
}

size_t source_read(struct text_source *source, char *text, size_t most)
{
	size_t count = 0;
	if (!source->is_gzip && !source->error)
		source->offset += count = read_at(source, text, most, source->offset);
	/* Like gzip, this ignores whatever follows the last member. */
	while (source->is_gzip && most && !count && !source->error &&
	       (source->in_member || member_starts(source, source->offset))) {
		if (!source->in_member)
			inflateReset2(&source->stream, WITH_GZIP_HEADER + MAX_WBITS);
		source->in_member = true;
		count = inflate_member(source, text, most);
	}
	source->text += count;
	return count;
}

size_t source_take_member(struct text_source *source, struct bytes *member, uint64_t most)
{
	char header[GZIP_HEADER_BYTES];
	uint32_t length;
	if (!source->is_gzip || source->in_member ||
	    read_at(source, header, sizeof header, source->offset) < sizeof header)
		return 0;
	member->count = gzip_member_size(header);
	if (member->count < GZIP_HEADER_BYTES + GZIP_TRAILER_BYTES || member->count > TRACE_MAX_LINE)
		return 0;
	ARRAY_RESERVE(&trace_allocator, *member, member->count);
	if (read_at(source, member->items, member->count, source->offset) < member->count)
		return 0;
	memcpy(&length, member->items + member->count - sizeof length, sizeof length);
	length = GUINT32_FROM_LE(length);
	if (!length || length > MIN(most, TRACE_MAX_LINE))
		return 0;
	source->offset += member->count;
	source->text += length;
	return length;
}

bool source_place(const struct text_source *source, size_t unused, struct file_place *place, GBytes **dictionary)
{
	uint64_t text = source->text - unused;
	if (!source->is_gzip || (!source->in_member && !unused)) {
		*place = (struct file_place){text, .offset = source->offset - unused};
		return true;
	}
	if (!source->dictionary || source->block.text > text)
		return false;
	*place = source->block;
	place->skip = text - place->text;
	place->text = text;
	*dictionary = g_bytes_ref(source->dictionary);
	return true;
}
