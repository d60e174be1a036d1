#include "analyzer/write/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/read/trace.h"
#include "base/gzip.h"
#include "base/system/file.h"

enum { MEMBER_BYTES = 1 << 20 };

/* Gzip behind a FILE. */
struct gzip_stream {
	FILE *file;
	struct bytes text, member;
};

/* The temporary files so far. Removing one that has been renamed does nothing. */
static GSList *volatile temporaries;

static bool write_member(struct gzip_stream *stream)
{
	size_t size = stream->text.count;
	stream->text.count = stream->member.count = 0;
	return gzip_append(&trace_allocator, &stream->member, size ? stream->text.items : "", size) &&
	       fwrite(stream->member.items, stream->member.count, 1, stream->file) == 1;
}

static ssize_t write_stream(void *cookie, const char *data, size_t size)
{
	struct gzip_stream *stream = cookie;
	bool has_room = stream->text.count < MEMBER_BYTES || write_member(stream);
	return has_room && bytes_append(&trace_allocator, &stream->text, data, size) ? (ssize_t)size : 0;
}

static int close_stream(void *cookie)
{
	g_autofree struct gzip_stream *stream = cookie;
	bool written = write_member(stream), closed = fclose(stream->file) == 0;
	g_free(stream->text.items);
	g_free(stream->member.items);
	return written && closed ? 0 : EOF;
}

static FILE *compress_into(FILE *file)
{
	cookie_io_functions_t functions = {.write = write_stream, .close = close_stream};
	return fopencookie(g_memdup2(&(struct gzip_stream){.file = file}, sizeof(struct gzip_stream)), "w", functions);
}

static void remove_unfinished(void)
{
	for (const GSList *temporary = temporaries; temporary; temporary = temporary->next)
		unlink(temporary->data);
}

static void die_of(int number)
{
	remove_unfinished();
	raise(number);
}

static void remove_at_exit(char *temporary)
{
	static const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
	for (size_t i = 0; !temporaries && i < G_N_ELEMENTS(signals); i++)
		if (signal(signals[i], SIG_IGN) != SIG_IGN)
			sigaction(signals[i], &(struct sigaction){.sa_handler = die_of, .sa_flags = (int)SA_RESETHAND},
			          NULL);
	if (!temporaries)
		atexit(remove_unfinished);
	temporaries = g_slist_prepend(temporaries, temporary);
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
	char *temporary = replaceable ? g_strconcat(path, ".XXXXXX", NULL) : NULL;
	int descriptor = temporary ? g_mkstemp_full(temporary, O_WRONLY, exists ? (int)target.st_mode & 0777 : 0666)
	                           : open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
	if (file && temporary)
		remove_at_exit(temporary);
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
