#include "analyzer/write/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/read/trace.h"
#include "base/gzip.h"
#include "base/system/file.h"
#include "tools-common/temporary.h"

enum { HELD_BYTES = 1 << 20 };

/* Gzip behind a FILE. */
struct gzip_stream {
	FILE *file;
	struct bytes text, member;
};

static bool compress(struct gzip_stream *stream, size_t size)
{
	stream->member.count = 0;
	bool good = gzip_append(&trace_allocator, &stream->member, stream->text.items, size);
	memmove(stream->text.items, stream->text.items + size, stream->text.count -= size);
	return good && fwrite(stream->member.items, stream->member.count, 1, stream->file) == 1;
}

static ssize_t write_stream(void *cookie, const char *data, size_t size)
{
	struct gzip_stream *stream = cookie;
	const char *newline =
		stream->text.count < HELD_BYTES ? NULL : memrchr(stream->text.items, '\n', stream->text.count);
	bool has_room = !newline || compress(stream, (size_t)(newline + 1 - stream->text.items));
	return has_room && bytes_append(&trace_allocator, &stream->text, data, size) ? (ssize_t)size : 0;
}

static int close_stream(void *cookie)
{
	g_autofree struct gzip_stream *stream = cookie;
	ARRAY_RESERVE(&trace_allocator, stream->text, 1);
	bool written = compress(stream, stream->text.count), closed = fclose(stream->file) == 0;
	g_free(stream->text.items);
	g_free(stream->member.items);
	return written && closed ? 0 : EOF;
}

static FILE *compress_into(FILE *file)
{
	cookie_io_functions_t functions = {.write = write_stream, .close = close_stream};
	return fopencookie(g_memdup2(&(struct gzip_stream){.file = file}, sizeof(struct gzip_stream)), "w", functions);
}

static bool is_input(const struct stat *target, char *const *traces)
{
	for (; *traces; traces++) {
		g_autofree char *pcf = trace_sibling(*traces, ".pcf"), *row = trace_sibling(*traces, ".row");
		const char *files[] = {*traces, pcf, row};
		struct stat input;
		for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
			if (stat(files[i], &input) == 0 && input.st_dev == target->st_dev &&
			    input.st_ino == target->st_ino)
				return true;
	}
	return false;
}

struct output_file output_open(const char *path, char *const *traces)
{
	if (!path || strcmp(path, "-") == 0)
		return (struct output_file){.file = stdout};

	struct stat target;
	bool exists = lstat(path, &target) == 0, replaceable = !exists || S_ISREG(target.st_mode);
	if (exists && stat(path, &target) == 0 && is_input(&target, traces))
		tool_exit(EXIT_FAILURE,
		          "%s is one of the input's files, which are never replaced; give -o another name.", path);

	/* Links, pipes and devices are written through, not renamed over. */
	const char *temporary = NULL;
	int descriptor = replaceable ? temporary_create(path, exists ? target.st_mode & 0777 : 0666, &temporary)
	                             : open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
	if (!file || (g_str_has_suffix(path, ".gz") && !(file = compress_into(file))))
		tool_exit(EXIT_FAILURE, "cannot write %s: %s.", path, g_strerror(errno));
	return (struct output_file){file, path, temporary};
}

void output_discard(struct output_file *output)
{
	if (output->path)
		fclose(output->file);
	if (output->temporary)
		unlink(output->temporary);
}

void output_close(struct output_file *output)
{
	bool written =
		fflush(output->file) == 0 && !ferror(output->file) && (!output->path || fclose(output->file) == 0);
	int error = written ? 0 : errno ? errno : EIO;
	if (output->temporary)
		error = publish_rename(output->temporary, output->path, error);
	if (error)
		tool_exit(EXIT_FAILURE, "cannot write %s: %s.", output->path ? output->path : "standard output",
		          g_strerror(error));
}

void output_table(struct output_file *output, const struct table *table, enum format format)
{
	table_write(table, format, output->file);
	if (format == FORMAT_JSON)
		fputc('\n', output->file);
}
