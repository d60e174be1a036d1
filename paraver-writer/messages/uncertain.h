/* uncertain.h: the channels of one process on which, from some point on, it is not known how many messages went before. */
#ifndef PARAVER_WRITER_MESSAGES_UNCERTAIN_H
#define PARAVER_WRITER_MESSAGES_UNCERTAIN_H

#include "base/sorter.h"
#include "paraver-writer/index/run.h"

struct uncertain_channels {
	struct sorter sorter;
	ARRAY(struct spool_uncertain) open; /* the earliest of each channel, sorted */
};

/* Finds those that the process raised and never settled, in place of another process's. */
void uncertain_gather(struct uncertain_channels *uncertain, struct run *run, struct spooled_process *process);

/* Whether an end of that process was posted behind one of them. */
bool uncertain_covers(const struct uncertain_channels *uncertain, const struct spool_message *end);

/* Whether it is a send that was cancelled with success. */
bool uncertain_is_cancelled(const struct uncertain_channels *uncertain, const struct spool_message *end);

void uncertain_close(struct uncertain_channels *uncertain);

#endif
