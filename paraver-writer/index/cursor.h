/* cursor.h: reads a row's words through a small buffer. A copy of a cursor can look ahead. */
#ifndef PARAVER_WRITER_INDEX_CURSOR_H
#define PARAVER_WRITER_INDEX_CURSOR_H

#include "paraver-writer/index/spooled_process.h"

/* The buffer has this many words beyond `stop`, so an event that starts before `stop` is wholly in it. */
enum { CURSOR_SPARE_WORDS = sizeof(struct spool_message) / 8 };

/* A new one has only the fields from `buffer` on. */
struct row_cursor {
	const uint64_t *next, *stop;
	const uint64_t *start; /* where word `first_word` of the extent is */
	uint64_t *buffer;      /* what the next refill writes to */
	uint32_t buffer_words, first_word;
	size_t extent;
	const struct spooled_row *row;
	struct spooled_process *process;
	struct process_reader *reader;
	bool only_messages; /* skip the extents without messages */
};

/* Uses the reader's own buffer, so only one may be open. */
static inline struct row_cursor cursor_on_messages(struct process_reader *reader, struct spooled_process *process,
                                                   const struct spooled_row *row)
{
	return (struct row_cursor){.buffer = (uint64_t *)reader->buffer,
	                           .buffer_words = 8192,
	                           .row = row,
	                           .process = process,
	                           .reader = reader,
	                           .only_messages = true};
}

/* Reads on from `next`. False at the end of the row. */
bool cursor_refill(struct row_cursor *cursor);

static inline bool cursor_has_more(struct row_cursor *cursor)
{
	return __builtin_expect(cursor->next < cursor->stop, 1) || cursor_refill(cursor);
}

#endif
