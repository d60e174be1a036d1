/* teams.h: the edges of OpenMP's forks, barriers and joins. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_THREADS_TEAMS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_THREADS_TEAMS_H

#include "analyzer/analyses/graph/extract/builder.h"

/* Teams have IDs from 1 within their task. */
struct team_row {
	uint32_t team;    /* the innermost in which the row is, or 0 */
	uint32_t forked;  /* the team that the row has forked and is yet to enter, or 0 */
	uint32_t joining; /* the team for whose join the row waits, or 0 */
	uint32_t barrier; /* the point of the barrier or join at which the row has arrived last */
	uint32_t place_after_join;
};

struct teams {
	struct builder *builder;
	struct team_row *rows;
	struct map teams;
};

void teams_start(struct teams *teams, struct builder *builder);

/* Returns the team, for teams_join. */
uint32_t teams_fork(struct teams *teams, struct built_row *row);
void teams_join(struct teams *teams, struct built_row *row, uint32_t id);

/* A thread's part of a parallel region. Entering returns the team that the row was in, to pass to leaving. Before
 * leaving, the row's place is that around the region. */
uint32_t teams_enter_region(struct teams *teams, struct built_row *row, struct graph_code code);
void teams_leave_region(struct teams *teams, struct built_row *row, uint32_t outer);

/* Call before entering: ends the row's wait for a join that the trace lacks. */
void teams_end_joining(struct teams *teams, struct built_row *row);

void teams_enter_barrier(struct teams *teams, struct built_row *row);
void teams_leave_barrier(struct teams *teams, struct built_row *row);

/* The row has ended a task, for which its team's next barrier waits. */
void teams_end_task(struct teams *teams, struct built_row *row);

#endif
