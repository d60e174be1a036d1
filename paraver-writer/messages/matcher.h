/* matcher.h: joins each send to its receive, at the worker that reads the sender, in a fixed amount of memory. */
#ifndef PARAVER_WRITER_MESSAGES_MATCHER_H
#define PARAVER_WRITER_MESSAGES_MATCHER_H

#include "base/sorter.h"
#include "paraver-writer/index/run.h"
#include "paraver-writer/messages/uncertain.h"
#include "paraver-writer/record.h"

/* Over all workers. */
struct match_counts {
	uint64_t unmatched_sends, unmatched_receives;
	uint64_t uncertain;    /* ends that were posted behind one whose outcome is not known */
	uint64_t half_hidden;  /* messages of which only one end was to be shown */
	uint64_t within_call;  /* messages of which neither was, because of where one was made */
	uint64_t simultaneous; /* messages of which an end was posted while another thread was posting its like */
	uint64_t still_early;  /* their arrival was moved to their departure */
	uint64_t early_before; /* how many were early before the clocks were refined, if they were */
};

struct matcher {
	struct sorter sends, receives, messages;
	struct uncertain_channels uncertain;  /* of the process that is being read */
	struct match_counts counts, unpaired; /* the second: this worker's ends that never reach the join */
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
