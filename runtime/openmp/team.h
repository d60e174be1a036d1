/* team.h: parallel regions. The primary thread forks a team, each member runs the body, and the primary thread joins.
 *
 * No barrier is added. A member that has finished may wait in a frame, which the join closes by deferred unwinding.
 * A team is known by the handle from its fork, which is 0 if the fork was not recorded. */
#ifndef RUNTIME_OPENMP_TEAM_H
#define RUNTIME_OPENMP_TEAM_H

#include "runtime/openmp/construct.h"

/* `fork` is the ID of OPENMP_PARALLEL or of one of its combined forms. */
void openmp_team_fork(uint32_t fork, int64_t *team);
void openmp_team_join(int64_t team);

/* A member begins the body. With `team` 0, it will end the body after its last wait, and the join leaves it alone.
 * The primary thread may give a `size` of 0, and set it later. */
void openmp_team_begin_primary(int64_t team, uint32_t body, uint32_t size);
void openmp_team_begin_worker(int64_t team, uint32_t body, uint32_t number, bool is_outermost);
void openmp_team_end_member(uint32_t body, bool waits_for_join);
void openmp_team_set_size(int64_t team, uint32_t size);

/* On the primary thread: ends all members' waits, for a construct that may start its team again before the join. */
void openmp_team_end_waits(int64_t team);

/* The newest team that the calling thread has forked and not joined, or 0. */
int64_t openmp_team_innermost(void);

/* For the adapter that forked a team. Each fork sets `phase` to 0. */
struct openmp_team_data {
	void *region;
	int phase;
};
struct openmp_team_data *openmp_team_data(int64_t team);

#endif
