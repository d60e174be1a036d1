/* crowding.h: finds the threads of a node, of any ranks, that are confined to fewer CPUs than they are. */
#ifndef PARAVER_WRITER_INDEX_CROWDING_H
#define PARAVER_WRITER_INDEX_CROWDING_H

#include "paraver-writer/index/run.h"

/* Adds a note to the facts for each such group. All workers call it, once their processes are indexed. */
void crowding_note(struct run *run);

#endif
