/* live_file.h: finds the words that a killed or running process has not yet written to its events file. */
#ifndef PARAVER_WRITER_INDEX_LIVE_FILE_H
#define PARAVER_WRITER_INDEX_LIVE_FILE_H

#include "paraver-writer/index/indexing.h"

/* Returns whether there is a live file. */
bool live_file_index(struct indexer *indexer);

#endif
