/* batch.h: the next records of all this worker's rows and messages, in the trace's order. */
#ifndef PARAVER_WRITER_RECORDS_BATCH_H
#define PARAVER_WRITER_RECORDS_BATCH_H

#include "paraver-writer/messages/matcher.h"
#include "paraver-writer/records/player.h"

struct batch {
	struct run *run;
	struct matcher *matcher;
	struct heap sources;
	struct record *buffer, *first, *end;
	size_t capacity;
};

void batch_open(struct batch *batch, struct run *run, struct matcher *matcher);

/* Tops the batch up, if enough of it has been taken. */
void batch_fill(struct batch *batch);

/* Whether the batch holds all that is left. */
static inline bool batch_is_last(const struct batch *batch)
{
	return !batch->sources.count;
}

/* Returns the first of the records whose key is not below `key`. */
const struct record *records_search(const struct record *first, const struct record *end, record_key key);

#endif
