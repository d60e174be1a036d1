#include "analyzer/read/block_reader.h"

#include <libdeflate.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/read/parser.h"

/* A piece of text and its records fit in a core's cache. Further threads would only wait for the visitor. */
enum { PIECE_SIZE = 256 << 10, MAX_THREADS = 4, SPINS = 200 };
enum { PROGRESS_DELAY_US = 700000, PROGRESS_PERIOD_US = 200000 };

/* Each thread reads the next piece of the file, inflates it if it is one of our members, parses it into a block,
 * waits for its turn, and calls the visitor. */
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
	atomic_uint_fast64_t turn;
	atomic_bool has_stopped; /* the later pieces are not wanted */
};

struct file_piece {
	uint64_t number;
	GString *text;
	struct bytes member; /* the text, if it has yet to be inflated */
	struct file_end end; /* but for its `lines` */
	bool has_place, is_first;
	struct file_place place;
	GBytes *dictionary;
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
static void read_lines(struct block_reader *reader, struct file_piece *piece)
{
	GString *text = piece->text;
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

static bool read_piece(struct block_reader *reader, struct file_piece *piece)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reader->input);
	struct text_source *source = &reader->source;
	if (reader->exhausted || reader->has_stopped)
		return false;
	piece->number = reader->pieces++;
	piece->end = (struct file_end){.text = source->text - reader->rest->len};
	piece->is_first = !piece->end.text;
	piece->has_place =
		source->notes_places && source_place(source, reader->rest->len, &piece->place, &piece->dictionary);

	size_t length =
		reader->rest->len ? 0 : source_take_member(source, &piece->member, reader->part.end - source->text);
	if (length) {
		g_string_truncate(g_string_set_size(piece->text, length + PARSER_PADDING), length);
	} else {
		piece->member.count = 0;
		g_string_append_len(g_string_truncate(piece->text, 0), reader->rest->str, (gssize)reader->rest->len);
		g_string_truncate(reader->rest, 0);
		read_lines(reader, piece);
	}
	show_progress(reader);
	return true;
}

/* Makes the piece's text what the parser takes. */
static void prepare_text(struct file_piece *piece, struct libdeflate_decompressor *inflater)
{
	GString *text = piece->text;
	if (piece->member.count && (libdeflate_gzip_decompress(inflater, piece->member.items, piece->member.count,
	                                                       text->str, text->len, NULL) != LIBDEFLATE_SUCCESS ||
	                            text->str[text->len - 1] != '\n')) {
		piece->end.error = SOURCE_DAMAGED;
		g_string_truncate(text, 0);
	}
	piece->end.text += text->len;
	if (piece->end.unterminated)
		g_string_append_c(text, '\n');
	if (piece->is_first && text->len)
		text->str[0] = '#'; /* makes the header a comment, even after a byte order mark */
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

static void visit_piece(struct block_reader *reader, struct file_piece *piece, struct record_block *block)
{
	piece->place.lines = reader->end.lines;
	block->first_line = reader->end.lines + 1;
	block->place = piece->has_place ? &piece->place : NULL;
	block->dictionary = piece->dictionary;
	piece->end.lines = reader->end.lines + block->lines;
	reader->end = piece->end;
	reader->has_stopped = !reader->visit(reader->context, block) || piece->end.error;
}

static void *work(void *data)
{
	struct block_reader *reader = data;
	struct record_parser parser = {0};
	struct file_piece piece = {.text = g_string_new(NULL)};
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	if (!inflater)
		g_error("out of memory");

	while (read_piece(reader, &piece)) {
		prepare_text(&piece, inflater);
		parser_parse(&parser, reader->trace, piece.text->str, piece.text->len);
		await_turn(reader, piece.number);
		if (!reader->has_stopped)
			visit_piece(reader, &piece, &parser.block);
		pass_turn(reader);
		g_clear_pointer(&piece.dictionary, g_bytes_unref);
	}
	libdeflate_free_decompressor(inflater);
	g_string_free(piece.text, TRUE);
	g_free(piece.member.items);
	parser_clear(&parser);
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
	reader.next_progress = isatty(STDERR_FILENO) ? g_get_monotonic_time() + PROGRESS_DELAY_US : 0;

	/* A login node's limits may refuse a thread. The others then do its share. */
	GThread *helpers[MAX_THREADS] = {0};
	for (unsigned i = 1; i < count_threads(MIN(part.end - part.start.text, (uint64_t)trace->status.st_size)); i++)
		helpers[i] = g_thread_try_new("reader", work, &reader, NULL);
	work(&reader);
	for (unsigned i = 0; i < MAX_THREADS; i++)
		if (helpers[i])
			g_thread_join(helpers[i]);

	if (reader.progress_shown)
		fputs("\r\033[K", stderr);
	source_close(&reader.source);
	g_string_free(reader.rest, TRUE);
	return reader.end;
}
