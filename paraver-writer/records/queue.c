#include "paraver-writer/records/queue.h"

#include <string.h>

enum { QUEUE_RECORDS = 1 << 16, ALL_BUFFER_WORDS = 1 << 20, MOST_BUFFER_WORDS = 8192, LEAST_BUFFER_WORDS = 64 };

struct queue_source {
	record_key key;
	struct player *player; /* NULL for the messages */
};

static bool source_less(const void *a, const void *b)
{
	return ((const struct queue_source *)a)->key < ((const struct queue_source *)b)->key;
}

static bool source_peek(const struct record_queue *queue, struct queue_source *source)
{
	return source->player ? player_peek(source->player, &source->key) : matcher_peek(queue->matcher, &source->key);
}

void queue_open(struct record_queue *queue, struct run *run, struct matcher *matcher)
{
	struct worker *worker = &run->worker;
	size_t rows = 0;
	ARRAY_EACH (process, run->processes)
		rows += process->rows.count;
	size_t buffer_words = ALL_BUFFER_WORDS / (rows + 1);
	buffer_words = buffer_words > MOST_BUFFER_WORDS ? MOST_BUFFER_WORDS : buffer_words;
	buffer_words = buffer_words < LEAST_BUFFER_WORDS ? LEAST_BUFFER_WORDS : buffer_words;

	*queue = (struct record_queue){.run = run, .matcher = matcher};
	queue->first = queue->end = queue->buffer =
		WORKER_BUFFER(worker, QUEUE_RECORDS + PLAYER_OVERRUN, struct merge_record);
	queue->sources.items = worker_allocate(worker, rows + 1, sizeof(void *));
	struct queue_source *source = worker_allocate(worker, rows + 1, sizeof *source);
	struct player *player = worker_allocate(worker, rows, sizeof *player);
	uint64_t *lookahead = worker_allocate(worker, PLAYER_LOOKAHEAD_WORDS, sizeof *lookahead);

	if (source_peek(queue, source))
		queue->sources.items[queue->sources.count++] = source;
	ARRAY_EACH (process, run->processes) {
		ARRAY_EACH (row, process->rows) {
			player_open(player, run, process, row, (uint32_t)buffer_words, lookahead);
			(++source)->player = player++;
			source_peek(queue, source);
			queue->sources.items[queue->sources.count++] = source;
		}
	}
	HEAP_BUILD(queue->sources, source_less);
}

void queue_fill(struct record_queue *queue)
{
	size_t left = (size_t)(queue->end - queue->first);
	if (left > QUEUE_RECORDS / 2 || queue_is_last(queue))
		return;
	memmove(queue->buffer, queue->first, left * sizeof *queue->buffer);
	queue->first = queue->buffer;

	struct merge_record *out = queue->buffer + left, *full = queue->buffer + QUEUE_RECORDS;
	while (out < full && queue->sources.count) {
		struct queue_source *source = queue->sources.items[0];
		record_key until = RECORD_KEY_MAX;
		if (queue->sources.count > 1)
			until = ((const struct queue_source *)HEAP_SECOND(queue->sources, source_less))->key;
		out = source->player ? player_play(source->player, until, out, full)
		                     : matcher_play(queue->matcher, until, queue->run->duration, out, full);
		HEAP_ADVANCE(queue->sources, !source_peek(queue, source), source_less);
	}
	queue->end = out;
}

const struct merge_record *queue_search(const struct merge_record *first, const struct merge_record *end,
                                        record_key key)
{
	while (first < end) {
		const struct merge_record *middle = first + (end - first) / 2;
		if (record_key_of(middle) < key)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}
