#include "analyzer/read/block_reader.h"

#include <libdeflate.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/read/parser.h"

/* A piece of text and its records fit in a core's cache. Further threads would only wait for the visitor. */
enum { PIECE_SIZE = 256 << 10, MAX_THREADS = 4, THREAD_PIECES = 4, QUEUE_LENGTH = MAX_THREADS * THREAD_PIECES };
enum { SPINS = 200, PROGRESS_DELAY_US = 700000, PROGRESS_PERIOD_US = 200000 };

struct file_piece {
	struct record_parser parser;
	struct file_end end; /* but for its `lines` */
	bool has_place, is_first;
	struct file_place place;
	GBytes *dictionary;
	uint64_t next_turn; /* its number plus 1; from that turn on it is free again */
	gint64 parsing_time;
};

struct reader_thread {
	struct block_reader *reader;
	GString *text;
	struct bytes member; /* the text, if it has yet to be inflated */
	struct libdeflate_decompressor *inflater;
	struct file_piece pieces[THREAD_PIECES];
};

/* Each thread reads the next piece of the file, inflates it if it is one of our members, parses it into a block, waits
 * for its turn, and calls the visitor. If the visitor is slower than the parser, its data is likely larger than a block.
 * It then stays on one core, and the other threads queue their blocks for it. */
struct block_reader {
	const struct trace *trace;
	block_visitor *visit;
	void *context;
	struct file_part part;
	struct file_end end;

	GMutex input;
	struct text_source source;
	GString *rest; /* the start of a line that the last piece did not finish */
	uint64_t pieces;
	bool exhausted;
	gint64 next_progress; /* 0 if there is no terminal to show it on */
	bool progress_shown;

	GMutex order;
	GCond advanced;
	struct file_piece *parsed[QUEUE_LENGTH]; /* by number; NULL once a thread visits it */
	atomic_uint_fast64_t turn;
	atomic_bool has_stopped;        /* the later pieces are not wanted */
	atomic_int_fast64_t extra_time; /* how much longer visiting has taken than parsing */
};

static void show_progress(struct block_reader *reader)
{
	if (!reader->next_progress || g_get_monotonic_time() < reader->next_progress)
		return;
	reader->next_progress = g_get_monotonic_time() + PROGRESS_PERIOD_US;
	reader->progress_shown = true;
	const struct file_part *part = &reader->part;
	double done =
		part->end == UINT64_MAX
			? (double)reader->source.offset / (double)MAX(reader->trace->status.st_size, 1)
			: (double)(reader->source.text - part->start.text) / (double)(part->end - part->start.text + 1);
	fprintf(stderr, "\rtraceprv: %s the trace: %d%%", part->place_spacing ? "indexing" : "reading",
	        (int)(100 * done));
}

/* Appends whole lines to the piece, and keeps what follows them for the next one. */
static void read_lines(struct block_reader *reader, struct file_piece *piece, GString *text)
{
	size_t size = reader->part.place_spacing ? MIN(reader->part.place_spacing, PIECE_SIZE) : PIECE_SIZE;
	for (;;) {
		size_t start = text->len;
		g_string_set_size(text, start + size + PARSER_PADDING);
		size_t count = source_read(&reader->source, text->str + start,
		                           MIN(size, reader->part.end - reader->source.text));
		g_string_truncate(text, start + count);

		const char *newline = memrchr(text->str + start, '\n', count);
		if (newline) {
			g_string_append_len(reader->rest, newline + 1, text->str + text->len - (newline + 1));
			g_string_truncate(text, (size_t)(newline + 1 - text->str));
			return;
		}
		if (!count || text->len > TRACE_MAX_LINE)
			break;
	}

	reader->exhausted = true;
	piece->end.error =
		text->len > TRACE_MAX_LINE ? "a line is longer than 16 MiB, which is the limit" : reader->source.error;
	if (piece->end.error)
		g_string_truncate(text, 0);
	piece->end.unterminated = text->len;
}

static bool read_piece(struct reader_thread *thread, struct file_piece *piece)
{
	struct block_reader *reader = thread->reader;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->input);
	struct text_source *source = &reader->source;
	if (reader->exhausted || reader->has_stopped)
		return false;
	piece->next_turn = ++reader->pieces;
	piece->parsing_time = -g_get_monotonic_time();
	piece->end = (struct file_end){.text = source->text - reader->rest->len};
	piece->is_first = !piece->end.text;
	piece->has_place =
		source->notes_places && source_place(source, reader->rest->len, &piece->place, &piece->dictionary);

	size_t length =
		reader->rest->len ? 0 : source_take_member(source, &thread->member, reader->part.end - source->text);
	if (length) {
		g_string_truncate(g_string_set_size(thread->text, length + PARSER_PADDING), length);
	} else {
		thread->member.count = 0;
		g_string_append_len(g_string_truncate(thread->text, 0), reader->rest->str, (gssize)reader->rest->len);
		g_string_truncate(reader->rest, 0);
		read_lines(reader, piece, thread->text);
	}
	show_progress(reader);
	return true;
}

static void parse_piece(struct reader_thread *thread, struct file_piece *piece)
{
	GString *text = thread->text;
	if (thread->member.count &&
	    (libdeflate_gzip_decompress(thread->inflater, thread->member.items, thread->member.count, text->str,
	                                text->len, NULL) != LIBDEFLATE_SUCCESS ||
	     text->str[text->len - 1] != '\n')) {
		piece->end.error = SOURCE_DAMAGED;
		g_string_truncate(text, 0);
	}
	piece->end.text += text->len;
	if (piece->end.unterminated)
		g_string_append_c(text, '\n');
	if (piece->is_first && text->len)
		text->str[0] = '#'; /* makes the header a comment, even after a byte order mark */
	const struct record_filter *filter = thread->reader->part.filter;
	parser_parse_some(&piece->parser, thread->reader->trace, text->str, text->len, filter ? *filter : EVERY_RECORD);
	piece->parsing_time += g_get_monotonic_time();
}

static void visit_piece(struct block_reader *reader, struct file_piece *piece)
{
	struct record_block *block = &piece->parser.block;
	piece->place.lines = reader->end.lines;
	block->first_line = reader->end.lines + 1;
	block->place = piece->has_place ? &piece->place : NULL;
	block->dictionary = piece->dictionary;
	piece->end.lines = reader->end.lines + block->lines;
	reader->end = piece->end;
	gint64 start = g_get_monotonic_time();
	reader->has_stopped = !reader->visit(reader->context, block) || piece->end.error;
	reader->extra_time += g_get_monotonic_time() - start - piece->parsing_time;
}

/* Queues the piece, and visits all pieces whose turn has come, unless another thread is doing that. */
static void queue_piece(struct block_reader *reader, struct file_piece *piece)
{
	g_mutex_lock(&reader->order);
	reader->parsed[(piece->next_turn - 1) % QUEUE_LENGTH] = piece;
	while ((piece = g_steal_pointer(&reader->parsed[reader->turn % QUEUE_LENGTH]))) {
		g_mutex_unlock(&reader->order);
		if (!reader->has_stopped)
			visit_piece(reader, piece);
		g_clear_pointer(&piece->dictionary, g_bytes_unref);
		g_mutex_lock(&reader->order);
		reader->turn++;
		g_cond_broadcast(&reader->advanced);
	}
	g_mutex_unlock(&reader->order);
}

/* Spins first, since most waits are shorter than the time to sleep and be woken. */
static void await_turn(struct block_reader *reader, uint64_t turn)
{
	for (int i = 0; i < SPINS && reader->turn < turn; i++)
		sched_yield();
	g_mutex_lock(&reader->order);
	while (reader->turn < turn)
		g_cond_wait(&reader->advanced, &reader->order);
	g_mutex_unlock(&reader->order);
}

/* Of several that are free, the first is the likeliest to be in the cache. */
static struct file_piece *await_free_piece(struct reader_thread *thread)
{
	struct file_piece *oldest = thread->pieces;
	for (size_t i = 1; i < THREAD_PIECES && oldest->next_turn > thread->reader->turn; i++)
		oldest = thread->pieces[i].next_turn < oldest->next_turn ? &thread->pieces[i] : oldest;
	await_turn(thread->reader, oldest->next_turn);
	return oldest;
}

static void *work(void *context)
{
	struct reader_thread *thread = context;
	thread->text = g_string_new(NULL);
	if (!(thread->inflater = libdeflate_alloc_decompressor()))
		g_error("out of memory");
	for (struct file_piece *piece; read_piece(thread, piece = await_free_piece(thread));) {
		parse_piece(thread, piece);
		if (thread->reader->extra_time <= 0)
			await_turn(thread->reader, piece->next_turn - 1);
		queue_piece(thread->reader, piece);
	}
	libdeflate_free_decompressor(thread->inflater);
	g_string_free(thread->text, TRUE);
	g_free(thread->member.items);
	return NULL;
}

static unsigned count_threads(uint64_t size)
{
	cpu_set_t cpus;
	int allowed = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : MAX_THREADS;
	return size < PIECE_SIZE ? 1 : (unsigned)MIN(allowed, MAX_THREADS);
}

struct file_end block_reader_read(const struct trace *trace, struct file_part part, block_visitor *visit, void *context)
{
	struct block_reader reader = {
		trace, visit, context, part, {part.start.text, .lines = part.start.lines}, .rest = g_string_new(NULL)};
	source_open(&reader.source, trace->path, &part.start, part.dictionary);
	reader.source.notes_places = part.place_spacing;
	reader.next_progress =
		!trace->hides_progress && isatty(STDERR_FILENO) ? g_get_monotonic_time() + PROGRESS_DELAY_US : 0;

	/* A login node's limits may refuse a thread. The others then do its share. */
	struct reader_thread threads[MAX_THREADS];
	GThread *helpers[MAX_THREADS] = {0};
	for (unsigned i = 0; i < MAX_THREADS; i++)
		threads[i] = (struct reader_thread){.reader = &reader};
	for (unsigned i = 1; i < count_threads(MIN(part.end - part.start.text, (uint64_t)trace->status.st_size)); i++)
		helpers[i] = g_thread_try_new("reader", work, &threads[i], NULL);
	work(threads);
	for (unsigned i = 0; i < MAX_THREADS; i++)
		if (helpers[i])
			g_thread_join(helpers[i]);
	for (unsigned i = 0; i < QUEUE_LENGTH; i++)
		parser_clear(&threads[i / THREAD_PIECES].pieces[i % THREAD_PIECES].parser);

	if (reader.progress_shown)
		fputs("\r\033[K", stderr);
	source_close(&reader.source);
	g_string_free(reader.rest, TRUE);
	return reader.end;
}
