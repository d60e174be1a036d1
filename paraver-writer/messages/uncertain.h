/* uncertain.h: the channels of a process that have a send or receive with an unknown outcome, such as one that was
 * never completed. Later messages on such a channel cannot be counted, so they are not matched. */
#ifndef PARAVER_WRITER_MESSAGES_UNCERTAIN_H
#define PARAVER_WRITER_MESSAGES_UNCERTAIN_H

#include "base/sorter.h"
#include "paraver-writer/index/run.h"

struct uncertain_channels {
	struct sorter sorter;
	ARRAY(struct spool_uncertain) open; /* the earliest unknown outcome of each channel, sorted */
};

/* Finds the uncertain channels of a process, and forgets those of the previous process. */
void uncertain_gather(struct uncertain_channels *uncertain, struct run *run, struct spooled_process *process);

/* Whether a send or receive of that process was posted after an unknown outcome on its channel. */
bool uncertain_covers(const struct uncertain_channels *uncertain, const struct spool_message *end);

/* Whether the end is a send that was successfully cancelled. */
bool uncertain_is_cancelled(const struct uncertain_channels *uncertain, const struct spool_message *end);

#endif
