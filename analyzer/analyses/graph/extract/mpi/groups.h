/* groups.h: the edges of MPI's collective operations, and of the other calls that all members of a group make.
 *
 * Where the trace does not number the operations, each task's nth call on a communicator belongs to the nth. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_GROUPS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_MPI_GROUPS_H

#include "analyzer/analyses/graph/extract/mpi/messages.h"

/* The communicators of MPI_Init and MPI_Finalize, and of every collective in a trace that names none. */
enum { GROUP_OF_START_AND_END = -1, GROUP_UNNAMED = 0 };

/* One task's call. The caller fills all but the last two fields. */
struct group_member {
	int64_t communicator, instance; /* `instance` is 0 if the trace does not give it */
	int64_t value;
	uint64_t bytes;
	uint32_t traits;
	bool is_root, is_ideal; /* the ideal network's rules know the call */
	uint32_t operation;     /* 0 if the call has joined none */
	uint32_t *neighbours;   /* tasks, ending with UINT32_MAX; NULL if the call waits for all members */
};

struct groups {
	struct builder *builder;
	struct messages *messages;
	struct map communicators, counts, open, entries;
	ARRAY(struct group_operation) operations;
	uint64_t *phases; /* for each task, until the graph has `missed_phases`; then NULL */
	uint32_t free_operation;
	uint32_t left_early; /* barriers that some member has left and another not entered */
	bool has_late_arrivals, has_mixed_calls;
	bool has_links; /* the trace numbers operations and requests */
};

void groups_start(struct groups *groups, struct builder *builder, struct messages *messages);

/* The row's open call begins the operation. The `count` links from `links` on name its neighbours, if it has any. */
void groups_join(struct groups *groups, struct built_row *row, struct group_member *member,
                 const struct frame_link *links, size_t count);

/* The row's open call completes it. `row` is NULL if no call does. */
void groups_complete(struct groups *groups, struct built_row *row, struct group_member *member);

/* Closes the operations that lack members, as at a window's start, so that no replay waits for the rest. */
void groups_finish(const struct groups *groups);

/* At the end: whether the members' numbers for their calls evidently disagree. */
bool groups_are_misnumbered(const struct groups *groups);

#endif
