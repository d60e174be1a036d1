/* doubts.h: the channels of one process on which, from some point on, it is not known how many messages went before. */
#ifndef PARAVER_WRITER_MESSAGES_DOUBTS_H
#define PARAVER_WRITER_MESSAGES_DOUBTS_H

#include "base/sorter.h"
#include "paraver-writer/index/run.h"

struct doubts {
	struct sorter sorter;
	ARRAY(struct spool_doubt) open; /* the earliest of each channel, sorted */
};

/* Finds those that the process raised and never settled, in place of another process's. */
void doubts_gather(struct doubts *doubts, struct run *run, struct process *process);

/* Whether an end of that process was posted behind one of them. */
bool doubts_cover(const struct doubts *doubts, const struct spool_message *end);

/* Whether it is a send that was cancelled with success. */
bool doubts_void(const struct doubts *doubts, const struct spool_message *end);

void doubts_close(struct doubts *doubts);

#endif
