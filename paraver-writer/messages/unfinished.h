/* unfinished.h: the MPI operations that a process had under way when it was killed, or when its spool was read. */
#ifndef PARAVER_WRITER_MESSAGES_UNFINISHED_H
#define PARAVER_WRITER_MESSAGES_UNFINISHED_H

#include "paraver-writer/messages/matcher.h"

/* Gives the rows of this worker's processes their `unfinished` words. Call it before they are closed. */
void unfinished_find(struct run *run, const struct matcher *matcher);

#endif
