/* words.h: checks a row's words, and notes the types, definitions and messages that they use. */
#ifndef PARAVER_WRITER_INDEX_WORDS_H
#define PARAVER_WRITER_INDEX_WORDS_H

#include "paraver-writer/index/indexing.h"
#include "spool/chunk.h"

/* A block may repeat words that the row already has, or follow a gap of lost words. */
void words_add_block(struct indexer *indexer, const struct spool_block *block, const uint64_t *words,
                     struct row_extent extent);

/* Takes the words that events refer to as their details. False if the chunk is invalid. */
bool words_add_details(struct indexer *indexer, const struct spool_chunk *chunk);

#endif
