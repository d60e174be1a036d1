#include "analyzer/read/block_reader.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "analyzer/read/parser.h"

/* A piece of text and its records fit in a core's cache. Further threads would only wait for the visitor. */
enum { PIECE_SIZE = 256 << 10, MAX_THREADS = 4, SPINS = 200 };
enum { PROGRESS_DELAY_US = 700000, PROGRESS_PERIOD_US = 200000 };

/* Each thread reads the next piece of the file, parses it into a block, waits for its turn, and calls the visitor. */
struct block_reader {
	const struct trace *trace;
	void (*visit)(void *context, struct record_block *block);
	void *context;
	struct file_end end;

	GMutex input;
	gzFile file;
	GString *rest; /* the start of a line that the last piece did not finish */
	uint64_t pieces;
	bool exhausted;
	off_t size;
	gint64 next_progress; /* 0 if there is no terminal to show it on */
	bool progress_shown;

	GMutex order;
	GCond advanced;
	atomic_uint_fast64_t turn;
};

static void show_progress(struct block_reader *reader)
{
	if (!reader->next_progress || g_get_monotonic_time() < reader->next_progress)
		return;
	reader->next_progress = g_get_monotonic_time() + PROGRESS_PERIOD_US;
	reader->progress_shown = true;
	fprintf(stderr, "\rtraceprv: reading the trace%s: %d%%", reader->trace->was_read ? " again" : "",
	        (int)(100 * gzoffset(reader->file) / MAX(reader->size, 1)));
}

static const char *describe_error(gzFile file)
{
	int code;
	gzerror(file, &code);
	if (code == Z_OK)
		return NULL;
	if (code == Z_ERRNO)
		return g_strerror(errno);
	return code == Z_BUF_ERROR ? "the compressed file is truncated" : "the compressed data is damaged";
}

/* Appends whole lines to `text`, and keeps what follows them for the next piece. */
static void read_lines(struct block_reader *reader, GString *text)
{
	for (;;) {
		size_t start = text->len;
		g_string_set_size(text, start + PIECE_SIZE + PARSER_PADDING);
		int count = gzread(reader->file, text->str + start, PIECE_SIZE);
		g_string_truncate(text, start + (size_t)MAX(count, 0));

		const char *newline = memrchr(text->str + start, '\n', text->len - start);
		if (newline) {
			g_string_append_len(reader->rest, newline + 1, text->str + text->len - (newline + 1));
			g_string_truncate(text, (size_t)(newline + 1 - text->str));
			return;
		}
		if (count <= 0 || text->len > TRACE_MAX_LINE)
			break;
	}

	reader->exhausted = true;
	reader->end.error = text->len > TRACE_MAX_LINE ? "a line is longer than 16 MiB, which is the limit"
	                                               : describe_error(reader->file);
	if (reader->end.error)
		g_string_truncate(text, 0);
	reader->end.unterminated = text->len;
	if (text->len)
		g_string_append_c(text, '\n');
}

static bool read_piece(struct block_reader *reader, GString *text, uint64_t *number)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->input);
	if (reader->exhausted)
		return false;
	g_string_truncate(text, 0);
	g_string_append_len(text, reader->rest->str, (gssize)reader->rest->len);
	g_string_truncate(reader->rest, 0);
	read_lines(reader, text);
	show_progress(reader);

	*number = reader->pieces++;
	if (*number == 0 && text->len)
		text->str[0] = '#'; /* makes the header a comment, even after a byte order mark */
	return true;
}

/* Spins first, since most waits are shorter than the time to sleep and be woken. */
static void await_turn(struct block_reader *reader, uint64_t number)
{
	for (int i = 0; i < SPINS && reader->turn != number; i++)
		sched_yield();
	g_mutex_lock(&reader->order);
	while (reader->turn != number)
		g_cond_wait(&reader->advanced, &reader->order);
	g_mutex_unlock(&reader->order);
}

static void pass_turn(struct block_reader *reader)
{
	g_mutex_lock(&reader->order);
	reader->turn++;
	g_cond_broadcast(&reader->advanced);
	g_mutex_unlock(&reader->order);
}

static void *work(void *data)
{
	struct block_reader *reader = data;
	struct record_parser parser = {0};
	g_autoptr(GString) text = g_string_new(NULL);

	for (uint64_t number; read_piece(reader, text, &number);) {
		parser_parse(&parser, reader->trace, text->str, text->len);
		await_turn(reader, number);
		parser.block.first_line = reader->end.lines + 1;
		reader->end.lines += parser.block.lines;
		reader->visit(reader->context, &parser.block);
		pass_turn(reader);
	}
	parser_clear(&parser);
	return NULL;
}

static unsigned count_threads(off_t size)
{
	cpu_set_t cpus;
	int allowed = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MAX_THREADS;
	return size < PIECE_SIZE ? 1 : (unsigned)MIN(allowed, MAX_THREADS);
}

struct file_end block_reader_read(const struct trace *trace, void (*visit)(void *context, struct record_block *block),
                                  void *context)
{
	struct stat status;
	struct block_reader reader = {.trace = trace, .visit = visit, .context = context};
	if (stat(trace->path, &status) != 0 || !(reader.file = gzopen(trace->path, "r")))
		return (struct file_end){.error = g_strerror(errno)};
	gzbuffer(reader.file, PIECE_SIZE / 4);
	reader.size = status.st_size;
	reader.rest = g_string_new(NULL);
	reader.next_progress = isatty(STDERR_FILENO) ? g_get_monotonic_time() + PROGRESS_DELAY_US : 0;

	/* A login node's limits may refuse a thread. The others then do its share. */
	GThread *helpers[MAX_THREADS] = {0};
	for (unsigned i = 1; i < count_threads(status.st_size); i++)
		helpers[i] = g_thread_try_new("reader", work, &reader, NULL);
	work(&reader);
	for (unsigned i = 0; i < MAX_THREADS; i++)
		if (helpers[i])
			g_thread_join(helpers[i]);

	if (reader.progress_shown)
		fputs("\r\033[K", stderr);
	gzclose(reader.file);
	g_string_free(reader.rest, TRUE);
	return reader.end;
}
