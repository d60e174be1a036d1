/* catalog.h: the labels, hosts, communicators and notes of the trace, which all workers share. Entries sort by type,
 * kind, value and text and are numbered in that order, so the numbers never depend on timing. */
#ifndef PARAVER_WRITER_INDEX_CATALOG_H
#define PARAVER_WRITER_INDEX_CATALOG_H

#include "events/types.h"
#include "paraver-writer/workers/dictionary.h"

enum catalog_kind {
	CATALOG_TYPE_OCCURS,
	CATALOG_TYPE_LABEL,
	CATALOG_LEVELS, /* value: the number of consecutive types that share this type's labels */
	CATALOG_VALUE_LABEL,
	CATALOG_NUMBERED_LABEL, /* a label that the merge gives a value */
	/* These have type 0. */
	CATALOG_HOST,
	CATALOG_COMMUNICATOR, /* value: its key */
	CATALOG_ROW_LABEL,    /* value: task << 32 | thread */
	CATALOG_NOTE,         /* value: 1 if the note is also printed at the end of the merge */
};

struct catalog_entry {
	uint32_t type;
	enum catalog_kind kind;
	uint64_t value;
	const char *text; /* catalog_add trims it and replaces control characters */
};

struct catalog {
	struct worker *worker;
	struct dictionary dictionary;
	int64_t *numbers, communicators;
};

void catalog_add(struct catalog *catalog, uint32_t type, enum catalog_kind kind, uint64_t value, const char *text);

static inline void catalog_add_type(struct catalog *catalog, uint32_t type)
{
	catalog_add(catalog, type, CATALOG_TYPE_OCCURS, 0, NULL);
}

/* Gives every worker all entries, in order, and numbers the hosts, communicators and numbered labels. */
void catalog_unite(struct catalog *catalog);

static inline size_t catalog_count(const struct catalog *catalog)
{
	return catalog->dictionary.places.count;
}

/* Past the last entry, the result is all zeros. */
struct catalog_entry catalog_at(const struct catalog *catalog, size_t index);

/* The number of a host (from 0), a communicator (from 1) or a numbered label; 0 if there is no such entry. */
int64_t catalog_number(const struct catalog *catalog, struct catalog_entry entry);

#endif
