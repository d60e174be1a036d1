/* link_reader.h: reads the words of a row that are about messages and requests, with details in their place. */
#ifndef PARAVER_WRITER_MESSAGES_LINK_READER_H
#define PARAVER_WRITER_MESSAGES_LINK_READER_H

#include "paraver-writer/index/cursor.h"
#include "paraver-writer/index/run.h"
#include "paraver-writer/index/shown_ticks.h"

struct link_reader {
	struct row_cursor cursor;
	const struct trace_definition *definitions;
	const uint64_t *detail, *details_end;
	struct replay_clock clock;
	uint64_t timed; /* the last such word, if messages move with their calls; else 0 */
	uint64_t entry; /* the ticks of the last MPI call's entry */
	uint64_t calls; /* how many were entered */
	size_t depth;   /* the open frames from that call's on; 0 once it is left */
};

/* Only one may be open. */
static inline struct link_reader link_reader_on(struct run *run, struct spooled_process *process,
                                                const struct spooled_row *row)
{
	return (struct link_reader){cursor_on_messages(&run->reader, process, row),
	                            .definitions = run->definitions.all.items};
}

static inline void link_reader_follow_frames(struct link_reader *reader, uint64_t word)
{
	unsigned operation = spool_operation(word);
	/* On a coarse clock, a send that moved might follow its receive. */
	reader->timed = shown_ticks_are_fine(reader->cursor.process) ? word : 0;
	if (operation == OP_ENTER &&
	    type_is_mpi_call(reader->definitions[spooled_definition_of(reader->cursor.process, word)].type)) {
		reader->entry = reader->clock.ticks;
		reader->calls++;
		reader->depth = 1;
	} else if (operation == OP_ENTER || operation == OP_ENTER_UNSEEN) {
		reader->depth += reader->depth > 0;
	} else if (operation == OP_LEAVE) {
		reader->depth -= reader->depth > 0;
	} else if (operation == OP_BEGIN || operation == OP_END) {
		reader->depth = 0;
	}
}

/* Returns the next untimed event, which lasts until the next call; NULL at the end. Unless `wants_all` is set, it passes
 * over the details that are not about requests. */
static inline __attribute__((always_inline)) const uint64_t *link_reader_next(struct link_reader *reader,
                                                                              bool wants_all)
{
	struct row_cursor *cursor = &reader->cursor;
	while (reader->detail == reader->details_end) {
		if (!cursor_has_more(cursor))
			return NULL;
		const uint64_t *words = cursor->next;
		unsigned operation = spool_operation(*words);
		cursor->next += spool_length(operation);
		if (shown_ticks_advance(cursor->process, &reader->clock, reader->timed, words))
			link_reader_follow_frames(reader, *words);
		else if (operation != OP_DETAILS)
			return words;
		const struct spooled_details *details = spooled_details_of(cursor->process, *words);
		if (details && details->count && (wants_all || details->has_links)) {
			reader->detail = details->words;
			reader->details_end = details->words + details->count;
		}
	}
	const uint64_t *words = reader->detail;
	reader->detail += spool_length(spool_operation(*words));
	return words;
}

/* Whether a request's number is one that the process can have reached. It bounds the tables that such numbers index. */
static inline bool link_number_is_possible(const struct spooled_process *process, uint32_t number)
{
	return number <= process->links * SPOOL_DETAILS_WORDS + PARAVER_MAX_ROWS;
}

/* The key under which the messages of an OP_POST or OP_POST_ON are matched. */
static inline uint64_t link_channel(const struct spool_posting *posting)
{
	return spool_operation(posting->head) == OP_POST_ON ? posting->channel : SPOOL_WORLD;
}

/* The row's order after an event. */
static inline uint64_t link_order_after(uint64_t order, uint64_t word)
{
	return spool_operation(word) == OP_ORDER        ? spool_long(word)
	       : spool_argument(word) & POST_NEXT_ORDER ? order + 2
	                                                : order;
}

#endif
