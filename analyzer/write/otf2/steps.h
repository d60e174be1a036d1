/* steps.h: what each row does, kept from the reading of a trace until the row is written.
 *
 * libotf2 holds a file and megabytes for each location that is being written, and a trace tells of a receive's posting only
 * later. So the trace is read into one list for each row, in fixed memory, and the rows are written one after the other. */
#ifndef ANALYZER_WRITE_OTF2_STEPS_H
#define ANALYZER_WRITE_OTF2_STEPS_H

#include "analyzer/analyses/graph/scratch.h"
#include "analyzer/model/model.h"

/* A step is a word with its time and kind, and then the words that are named here. */
enum archive_step {
	STEP_ENTER,           /* region */
	STEP_LEAVE,           /* region */
	STEP_ENTER_CALL,      /* region; of MPI */
	STEP_ENTER_RECEIVE,   /* region; of an MPI call that waits for the receive that it posts */
	STEP_ENTER_POSTING,   /* region; of one that leaves its receive to a later call */
	STEP_LEAVE_CALL,      /* region */
	STEP_READING,         /* index among the row's counters, increase */
	STEP_SEND,            /* communicator and rank, tag, bytes, request or 0 */
	STEP_SENT,            /* request */
	STEP_COLLECTIVE,      /* meeting, bytes sent, bytes received, the time of its end */
	STEP_COLLECTIVE_POST, /* meeting, request */
	STEP_COLLECTIVE_DONE, /* meeting, bytes sent, bytes received, request */
	STEP_FORK,            /* meeting; so too the rest */
	STEP_JOIN,
	STEP_TEAM_BEGIN,
	STEP_TEAM_END,
};

enum { STEP_KIND_BITS = 8 };

/* What is known of a collective or a team only when all its members have come. All zeros if they never do. */
struct step_meeting {
	uint32_t is_whole, communicator, operation, root;
	uint64_t unfinished; /* members that have started it without blocking, and not completed it */
};

/* The two ends of a receive, which come out of order, are sorter items with these words. MOMENT is twice the time, and one
 * more if the end belongs to the call that begins at that time, and not to the one that ends. */
enum { END_ROW, END_MOMENT, END_REQUEST, END_COMPLETES, END_PEER, END_TAG, END_BYTES };

/* A row's full pages are in the scratch file. A page's last word is the number of the row's next page. */
struct step_list {
	ARRAY(uint64_t) tail;
	uint64_t pages, first_page, next_page;
};

struct steps {
	const struct allocator *pool;
	size_t page_words;
	struct scratch pages, meetings;
	uint64_t page_count, meeting_count;
	uint64_t unwritten_collectives; /* calls. In the end, those whose operation lacks a member */
	struct sorter receives;
	struct step_list rows[];
};

/* The model owns the result. */
struct steps *steps_attach(struct model *model);

void steps_make_room(struct steps *steps, struct step_list *list);

static inline void steps_add_words(struct steps *steps, uint32_t row, const uint64_t *words, size_t count)
{
	struct step_list *list = &steps->rows[row];
	for (size_t i = 0; i < count; i++) {
		if (G_UNLIKELY(list->tail.count == list->tail.capacity || list->tail.count == steps->page_words))
			steps_make_room(steps, list);
		list->tail.items[list->tail.count++] = words[i];
	}
}

#define STEPS_ADD(steps, row, kind, time, ...)                                                        \
	do {                                                                                          \
		const uint64_t words_[] = {(uint64_t)(time) << STEP_KIND_BITS | (kind), __VA_ARGS__}; \
		steps_add_words(steps, row, words_, G_N_ELEMENTS(words_));                            \
	} while (0)

/* Meetings are numbered by `meeting_count`. The pointer lasts until the next call. */
struct step_meeting *steps_meeting(struct steps *steps, uint64_t number);

/* A communicator and a rank within it, as one word. */
static inline uint64_t step_peer(uint32_t communicator, uint32_t rank)
{
	return (uint64_t)communicator << 32 | rank;
}

struct step_reader {
	const struct steps *steps;
	const struct step_list *list;
	const uint64_t *next, *end;
	uint64_t pages_read, page;
	uint64_t *buffer; /* of a page's size */
};

/* False at the end of the row. */
bool step_reader_refill(struct step_reader *reader);

static inline bool step_reader_has_more(struct step_reader *reader)
{
	return reader->next != reader->end || step_reader_refill(reader);
}

static inline uint64_t step_reader_take(struct step_reader *reader)
{
	return step_reader_has_more(reader) ? *reader->next++ : 0;
}

#endif
