/* indexer.h: the one pass that checks a process's spool and finds each row's words in it. */
#ifndef PARAVER_WRITER_INDEX_INDEXER_H
#define PARAVER_WRITER_INDEX_INDEXER_H

#include "paraver-writer/index/spooled_process.h"

/* Fills in a process that was identified, and adds its labels and definitions to those of the reader. */
void indexer_run(struct process_reader *reader, struct spooled_process *process);

#endif
