/* matcher.h: matches each send with its receive, in a fixed amount of memory. The worker that reads the sender sorts
 * both by channel (sender, receiver, communicator and tag) and pairs them in posting order. */
#ifndef PARAVER_WRITER_MESSAGES_MATCHER_H
#define PARAVER_WRITER_MESSAGES_MATCHER_H

#include "base/map.h"
#include "base/sorter.h"
#include "paraver-writer/index/run.h"
#include "paraver-writer/messages/uncertain.h"
#include "paraver-writer/record.h"

/* Sums over all workers. */
struct match_counts {
	uint64_t unmatched_sends, unmatched_receives;
	uint64_t uncertain;    /* sends and receives posted after one whose outcome is unknown */
	uint64_t doubtful;     /* messages on a channel that also had sends or receives which no wrapper saw */
	uint64_t half_hidden;  /* messages with one end hidden */
	uint64_t within_call;  /* messages with both ends hidden, one because it was inside another MPI call */
	uint64_t simultaneous; /* messages posted while another thread was posting on the same channel */
	uint64_t still_early;  /* messages that arrived before they were sent, and now arrive when sent */
	uint64_t early_before; /* how many arrived early before the clocks were refined, if they were */
};

/* The oldest send of a channel that no completed receive took. The key is matcher_channel, and the communicator's. */
struct unreceived_send {
	struct map_key key;
	uint64_t order, bytes; /* the bytes of a hidden send are UINT64_MAX */
};

static inline uint64_t matcher_channel(uint64_t sender, uint64_t receiver, uint32_t tag)
{
	return sender << 48 | receiver << 32 | tag;
}

/* What is known of a task. */
enum {
	TASK_IS_WHOLE = 1 << 0, /* all the ends that it saw reach the join */
	TASK_COUNTS = 1 << 1,   /* all the receives that it completed do, if only to be counted */
	TASK_MAY_WAIT = 1 << 2, /* see spooled_process_may_wait */
};

struct matcher {
	struct sorter sends, receives, messages;
	struct sorter doubts; /* the channels with doubtful messages; opened for the first */
	uint64_t *task_flags;
	struct map unreceived;                /* of this worker's tasks that may wait, to tasks that count */
	struct uncertain_channels uncertain;  /* of the process that is being read */
	struct match_counts counts, unpaired; /* `unpaired`: this worker's ends that never reach the join */
};

/* Also refines the run's clocks, if messages prove them wrong. */
void matcher_run(struct matcher *matcher, struct run *run);

/* The key of this worker's next message; false if none is left. */
bool matcher_peek(const struct matcher *matcher, record_key *key);

/* Writes messages while their key is below `until` and `out` is below `full`. Returns the new end. */
struct merge_record *matcher_play(struct matcher *matcher, record_key until, uint64_t duration,
                                  struct merge_record *out, const struct merge_record *full);

void matcher_close(struct matcher *matcher);

#endif
