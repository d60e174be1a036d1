#include "paraver-writer/records/batch.h"

#include <string.h>

enum { BATCH_RECORDS = 1 << 16, ALL_BUFFER_WORDS = 1 << 20, MOST_BUFFER_WORDS = 8192, LEAST_BUFFER_WORDS = 64 };

struct source {
	record_key key;
	struct player *player; /* NULL for the messages */
};

static bool source_less(const void *a, const void *b)
{
	return ((const struct source *)a)->key < ((const struct source *)b)->key;
}

static bool source_peek(const struct batch *batch, struct source *source)
{
	return source->player ? player_peek(source->player, &source->key) : matcher_peek(batch->matcher, &source->key);
}

void batch_open(struct batch *batch, struct run *run, struct matcher *matcher)
{
	struct worker *worker = &run->worker;
	size_t rows = 0;
	for (size_t i = 0; i < run->processes.count; i++)
		rows += run->processes.items[i].rows.count;
	size_t buffer_words = ALL_BUFFER_WORDS / (rows + 1);
	buffer_words = buffer_words > MOST_BUFFER_WORDS ? MOST_BUFFER_WORDS : buffer_words;
	buffer_words = buffer_words < LEAST_BUFFER_WORDS ? LEAST_BUFFER_WORDS : buffer_words;

	*batch = (struct batch){.run = run, .matcher = matcher, .capacity = BATCH_RECORDS};
	batch->first = batch->end = batch->buffer =
		worker_allocate(worker, batch->capacity + PLAYER_OVERRUN, sizeof(struct record));
	batch->sources.items = worker_allocate(worker, rows + 1, sizeof(void *));
	struct source *source = worker_allocate(worker, rows + 1, sizeof *source);
	struct player *player = worker_allocate(worker, rows, sizeof *player);
	uint64_t *lookahead = worker_allocate(worker, PLAYER_LOOKAHEAD_WORDS, sizeof *lookahead);

	if (source_peek(batch, source))
		batch->sources.items[batch->sources.count++] = source;
	for (size_t i = 0; i < run->processes.count; i++) {
		struct process *process = &run->processes.items[i];
		for (size_t thread = 0; thread < process->rows.count; thread++) {
			player_open(player, run, process, &process->rows.items[thread], (uint32_t)buffer_words,
			            lookahead);
			(++source)->player = player++;
			source_peek(batch, source);
			batch->sources.items[batch->sources.count++] = source;
		}
	}
	HEAP_BUILD(batch->sources, source_less);
}

void batch_fill(struct batch *batch)
{
	size_t left = (size_t)(batch->end - batch->first);
	if (left > batch->capacity / 2 || batch_is_last(batch))
		return;
	memmove(batch->buffer, batch->first, left * sizeof *batch->buffer);
	batch->first = batch->buffer;

	struct record *out = batch->buffer + left, *full = batch->buffer + batch->capacity;
	while (out < full && batch->sources.count) {
		struct source *source = batch->sources.items[0];
		record_key until = RECORD_KEY_MAX;
		if (batch->sources.count > 1)
			until = ((const struct source *)HEAP_SECOND(batch->sources, source_less))->key;
		out = source->player ? player_play(source->player, until, out, full)
		                     : matcher_play(batch->matcher, until, batch->run->duration, out, full);
		HEAP_ADVANCE(batch->sources, !source_peek(batch, source), source_less);
	}
	batch->end = out;
}

const struct record *records_search(const struct record *first, const struct record *end, record_key key)
{
	while (first < end) {
		const struct record *middle = first + (end - first) / 2;
		if (record_key_of(middle) < key)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}
