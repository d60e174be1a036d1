/* dictionary.h: a set of byte strings, numbered from 0. */
#ifndef PARAVER_WRITER_WORKERS_DICTIONARY_H
#define PARAVER_WRITER_WORKERS_DICTIONARY_H

#include "base/map.h"
#include "paraver-writer/workers/worker.h"

struct dictionary {
	struct bytes store; /* for each entry: its size in a word, its bytes, and 1 to 8 zeros */
	struct map places;  /* by the entries' hashes, in the order of their numbers */
};

#define DICTIONARY_ABSENT UINT32_MAX

/* Returns the entry's number, adding it if it is new. */
uint32_t dictionary_add(struct worker *worker, struct dictionary *dictionary, const void *data, size_t size);
uint32_t dictionary_find(const struct dictionary *dictionary, const void *data, size_t size);

/* The entry is aligned to 8 bytes, is followed by a NUL, and may move when another is added. */
const void *dictionary_entry(const struct dictionary *dictionary, size_t number);

/* Gives every worker the union of all their entries, numbered in the order of their bytes. */
void dictionary_unite(struct worker *worker, struct dictionary *dictionary);

#endif
