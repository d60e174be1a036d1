/* team.h: parallel regions. The primary thread forks a team, each member runs the body, and the primary thread joins.
 *
 * No barrier is added. A member that has finished may wait in a frame, which the join closes by deferred unwinding.
 * A team is known by the handle from its fork, which is 0 if the fork was not recorded. */
#ifndef RUNTIME_OPENMP_MODEL_TEAM_H
#define RUNTIME_OPENMP_MODEL_TEAM_H

#include "runtime/openmp/model/construct.h"

/* `fork` is the ID of OPENMP_PARALLEL or of one of its combined forms. */
int64_t openmp_team_fork(uint32_t fork) OPENMP_API(team_fork);
void openmp_team_join(int64_t team) OPENMP_API(team_join);

/* A member begins the body. With `team` 0, it will end the body after its last wait, and the join leaves it alone. */
void openmp_team_begin_primary(int64_t team, uint32_t body, uint32_t size) OPENMP_API(team_begin_primary);
void openmp_team_begin_worker(int64_t team, uint32_t body, uint32_t number, bool is_outermost)
	OPENMP_API(team_begin_worker);
void openmp_team_end_member(uint32_t body, bool waits_for_join) OPENMP_API(team_end_member);

/* What the members of a team that was forked by address need. The adapter fills `call`. */
struct openmp_team_plan {
	uint32_t body, worksharing; /* IDs; the second is 0 unless the construct is combined */
	struct openmp_announcement announced;
	struct openmp_team_call {
		void (*run)(void *data);
		void *data;
		const void *context;
	} call;
};

/* The same by address. `kind` is OPENMP_PARALLEL, one of its combined forms, or OPENMP_QUIET_FORK for a league. */
int64_t openmp_team_fork_at(enum openmp_construct kind, const void *address, struct openmp_team_call call);
const struct openmp_team_plan *openmp_team_plan(int64_t team);

/* Begins the planned body, on any member. `size` matters only for the primary thread. */
void openmp_team_begin_planned(int64_t team, uint32_t number, uint32_t size);

/* The newest team that the calling thread has forked and not joined, or 0. */
int64_t openmp_team_innermost(void);

#endif
