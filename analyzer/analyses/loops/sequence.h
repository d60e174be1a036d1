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
	uint32_t symbol : 32 - SEQUENCE_SIZE_BITS;
	uint32_t size : SEQUENCE_SIZE_BITS; /* of a send; see sequence_bytes */
	float work;                         /* nanoseconds since the thread last entered or left anything */
};

/* A size is kept as the upper bits of a float, after its sign. That is exact to 1%. */
enum { SEQUENCE_SIZE_SHIFT = 31 - SEQUENCE_SIZE_BITS };
union sequence_size {
	float bytes;
	uint32_t bits;
};

static inline float sequence_bytes(struct sequence_entry entry)
{
	return (union sequence_size){.bits = (uint32_t)entry.size << SEQUENCE_SIZE_SHIFT}.bytes;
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
	const struct sequence_entry *items;
	uint64_t page;
	struct sequence_entry buffer[SEQUENCE_PAGE_ENTRIES];
};

static inline struct sequence_entry sequence_at(struct sequence_reader *reader, uint64_t position)
{
	if (G_UNLIKELY(!reader->items || position / SEQUENCE_PAGE_ENTRIES != reader->page)) {
		reader->page = position / SEQUENCE_PAGE_ENTRIES;
		reader->items = scratch_read(&reader->sequence->entries, reader->page, reader->buffer);
	}
	return reader->items[position % SEQUENCE_PAGE_ENTRIES];
}

/* The entries from `position` until the end of its page. */
static inline const struct sequence_entry *sequence_from(struct sequence_reader *reader, uint64_t position,
                                                         const struct sequence_entry **end)
{
	sequence_at(reader, position);
	*end = reader->items + SEQUENCE_PAGE_ENTRIES;
	return reader->items + position % SEQUENCE_PAGE_ENTRIES;
}

/* Whether a walk takes longer than starting a thread. */
static inline bool sequence_is_long(const struct sequence *sequence)
{
	return sequence->count > SEQUENCE_PAGE_ENTRIES;
}

static inline uint32_t sequence_symbol_at(struct sequence_reader *reader, uint64_t position)
{
	return sequence_at(reader, position).symbol;
}

#endif
