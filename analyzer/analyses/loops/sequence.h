/* sequence.h: what one thread enters, in order, as symbols. A long sequence is kept on disk. */
#ifndef ANALYZER_ANALYSES_LOOPS_SEQUENCE_H
#define ANALYZER_ANALYSES_LOOPS_SEQUENCE_H

#include "analyzer/analyses/graph/scratch.h"
#include "analyzer/model/model.h"
#include "base/map.h"

enum { SEQUENCE_MAX_SYMBOLS = 1 << 16, SEQUENCE_PAGE_ENTRIES = 4096, NO_SYMBOL = SEQUENCE_MAX_SYMBOLS };
enum { SEQUENCE_SIZE_BITS = 15 };

/* A call or region, from one call site with its callers, and within one path of regions; or, with a `type` of 0, a send to one row. */
struct sequence_symbol {
	struct map_key key;
	uint32_t type, line_type;
	int64_t value, line;
	uint64_t count;
	uint64_t first, second, last; /* positions */
	struct time_window seen;      /* from its first entry to its last */
};

struct sequence_entry {
	uint64_t time;
	uint32_t token; /* its symbol, and below that the size of a send */
	float work;     /* nanoseconds since the thread last entered or left anything */
};

/* Most walks read only the tokens, which so stay in the cache. */
struct sequence_page {
	uint32_t tokens[SEQUENCE_PAGE_ENTRIES];
	float works[SEQUENCE_PAGE_ENTRIES];
	uint64_t times[SEQUENCE_PAGE_ENTRIES];
};

static inline uint32_t token_symbol(uint32_t token)
{
	return token >> SEQUENCE_SIZE_BITS;
}

/* A size is kept as the upper bits of a float, after its sign. That is exact to 1%. */
enum { SEQUENCE_SIZE_SHIFT = 31 - SEQUENCE_SIZE_BITS };
union sequence_size {
	float bytes;
	uint32_t bits;
};

static inline float token_bytes(uint32_t token)
{
	return (union sequence_size){.bits = token << (32 - SEQUENCE_SIZE_BITS) >> 1}.bytes;
}

/* One more entry, with NO_SYMBOL, stands at the end of the window. A throttled function has a symbol, but no entries. */
struct sequence {
	const struct trace *trace;
	uint32_t row;
	struct map symbols;
	struct scratch entries;
	uint64_t count;
	uint64_t start_up; /* the time in MPI_Init and MPI_Finalize */
};

/* The model owns the result, which is complete when the model finishes. */
const struct sequence *sequence_attach(struct model *model, uint32_t row);

static inline const struct sequence_symbol *sequence_symbol(const struct sequence *sequence, uint32_t symbol)
{
	return (const struct sequence_symbol *)sequence->symbols.items + symbol;
}

/* Starts as zeros, except for `sequence`. */
struct sequence_reader {
	const struct sequence *sequence;
	const struct sequence_page *page;
	uint64_t number; /* of that page */
	struct sequence_page buffer;
};

/* The page that has the entry, at `position % SEQUENCE_PAGE_ENTRIES`. */
static inline const struct sequence_page *sequence_page_of(struct sequence_reader *reader, uint64_t position)
{
	if (G_UNLIKELY(!reader->page || position / SEQUENCE_PAGE_ENTRIES != reader->number)) {
		reader->number = position / SEQUENCE_PAGE_ENTRIES;
		reader->page = scratch_read(&reader->sequence->entries, reader->number, &reader->buffer);
	}
	return reader->page;
}

static inline struct sequence_entry sequence_at(struct sequence_reader *reader, uint64_t position)
{
	const struct sequence_page *page = sequence_page_of(reader, position);
	size_t i = position % SEQUENCE_PAGE_ENTRIES;
	return (struct sequence_entry){page->times[i], page->tokens[i], page->works[i]};
}

/* The tokens from `position` until the end of its page. */
static inline const uint32_t *sequence_from(struct sequence_reader *reader, uint64_t position, const uint32_t **end)
{
	const uint32_t *tokens = sequence_page_of(reader, position)->tokens;
	*end = tokens + SEQUENCE_PAGE_ENTRIES;
	return tokens + position % SEQUENCE_PAGE_ENTRIES;
}

/* Whether a walk takes longer than starting a thread. */
static inline bool sequence_is_long(const struct sequence *sequence)
{
	return sequence->count > SEQUENCE_PAGE_ENTRIES;
}

static inline uint32_t sequence_symbol_at(struct sequence_reader *reader, uint64_t position)
{
	return token_symbol(sequence_at(reader, position).token);
}

#endif
