/* oversubscription.h: finds groups of threads on a node, of any ranks, that outnumber the CPUs that they may run on. */
#ifndef PARAVER_WRITER_INDEX_OVERSUBSCRIPTION_H
#define PARAVER_WRITER_INDEX_OVERSUBSCRIPTION_H

#include "paraver-writer/index/spooled_process.h"

/* Adds a note to the catalog for each such group. All workers call it, once their processes are indexed. */
void oversubscription_note(struct catalog *catalog, const struct spooled_process *processes, size_t process_count);

#endif
