/* links.h: the words that say what an MPI call starts, waits for and completes. doc/spool-format.md describes them.
 *
 * They leave out all that changes from one step of a loop to the next, such as times and counts, which a reader takes
 * from the row's earlier words. So most calls repeat an earlier call's words, which are stored once, as its details. */
#ifndef SPOOL_LINKS_H
#define SPOOL_LINKS_H

#include "spool/format.h"

/* The body of CHUNK_DETAILS, followed by words. If an entry names them, the first word is its plain OP_ENTER. */
struct spool_details {
	uint64_t id;
};

/* The IDs of details count down from SPOOL_MAX_ARGUMENT, and those of definitions count up. */
enum { SPOOL_DETAILS_WORDS = 32, SPOOL_MOST_DETAILS = 1 << 13 };

static inline uint32_t spool_details_index(uint32_t id)
{
	return SPOOL_MAX_ARGUMENT - id;
}

/* OP_POST and OP_RECEIVED have the first three words, and OP_POST_ON has all. In `head`, `high` is the number of the
 * request, or 0 if there is none, and `argument` has the flags. */
struct spool_posting {
	uint64_t head;
	uint64_t envelope; /* the peer's rank << 32 | the tag; each may be SPOOL_ANY */
	uint64_t bytes;
	uint64_t channel, communicator; /* the key under which messages are matched, and the key that the trace lists */
};

enum {
	POST_KIND = 7,             /* an enum unfinished */
	POST_NEXT_ORDER = 1 << 3,  /* raises the row's order by 2. A send or receive takes the row's order */
	POST_AT_ENTRY = 1 << 4,    /* its logical time is the call's entry, and not the time of the word */
	POST_SHOWS_PEER = 1 << 5,  /* the trace shows its peer and tag */
	POST_HIDES_GROUP = 1 << 6, /* the trace has shown its communicator for this call */
};

/* As the `argument` of their operations. */
enum { SENT_AT_ENTRY = 1, RECEIVED_EXACTLY = 1, FINISH_IS_SHOWN = 1 };

static inline uint64_t spool_envelope(uint32_t peer, uint32_t tag)
{
	return (uint64_t)peer << 32 | tag;
}

/* For OP_ORDER and OP_INSTANCE, whose number has 56 bits. */
static inline uint64_t spool_long_word(enum spool_operation operation, uint64_t number)
{
	return number << 8 | operation;
}

static inline uint64_t spool_long(uint64_t word)
{
	return word >> 8;
}

/* The place of a one-sided access. OP_ACCESS and OP_ACCESS_STEP add a signed `high` and `argument` to the row's. */
struct spool_access {
	uint64_t origin, displacement;
};

static inline struct spool_access spool_access_after(struct spool_access access, uint64_t word)
{
	return (struct spool_access){access.origin + (uint64_t)((int64_t)word >> 32),
	                             access.displacement + (uint64_t)(int64_t)((int32_t)word >> 8)};
}

#endif
