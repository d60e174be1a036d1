/* queue.h: the next records of all this worker's rows and messages, in the trace's order. */
#ifndef PARAVER_WRITER_RECORDS_QUEUE_H
#define PARAVER_WRITER_RECORDS_QUEUE_H

#include "paraver-writer/messages/matcher.h"
#include "paraver-writer/records/player.h"

struct record_queue {
	struct run *run;
	struct matcher *matcher;
	struct heap sources;
	struct merge_record *buffer, *first, *end;
};

void queue_open(struct record_queue *queue, struct run *run, struct matcher *matcher);

/* Refills the queue if it is at most half full. */
void queue_fill(struct record_queue *queue);

/* Whether the queue holds all of the worker's remaining records. */
static inline bool queue_is_last(const struct record_queue *queue)
{
	return !queue->sources.count;
}

/* Returns the first of the records whose key is not below `key`. */
const struct merge_record *queue_search(const struct merge_record *first, const struct merge_record *end,
                                        record_key key);

#endif
