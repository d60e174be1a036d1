/* indexing.h: the state of the pass over one process's spool, which indexer.c, words.c and live_file.c share. */
#ifndef PARAVER_WRITER_INDEX_INDEXING_H
#define PARAVER_WRITER_INDEX_INDEXING_H

#include "paraver-writer/index/spooled_process.h"

enum { RECENT_TYPES = 61 };

struct indexer {
	struct process_reader *reader;
	struct spooled_process *process;
	uint64_t size, unreadable, newer_version;
	uint64_t recent_types[RECENT_TYPES], recent_key;
	bool lost_header, lost_words, lost_definitions, has_end, slots_are_numbered;
};

static inline struct spooled_row *indexing_row(struct indexer *indexer, uint64_t id)
{
	struct spooled_process *process = indexer->process;
	if (id >= PARAVER_MAX_ROWS)
		return NULL;
	for (uint32_t next; (next = (uint32_t)process->rows.count) <= id;)
		*WORKER_ADD(indexer->reader->worker, process->rows) = (struct spooled_row){.id = next};
	return &process->rows.items[id];
}

static inline void indexing_note_instant(struct spooled_process *process, struct spool_instant instant)
{
	if (!process->header.start.ticks)
		process->header.start = instant;
	if (instant.ticks > process->last_instant.ticks)
		process->last_instant = instant;
}

static inline void indexing_note_communicator(struct indexer *indexer, uint64_t key)
{
	if (indexer->recent_key != key)
		catalog_add(indexer->reader->catalog, 0, CATALOG_COMMUNICATOR, key, NULL);
	indexer->recent_key = key;
}

#endif
