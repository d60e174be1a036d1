/* tasks.h: the edges of OpenMP's tasks: from a task's creation and from the siblings that it depends on to its start, and
 * from its end to the taskwait or taskgroup that waits for it. A replay keeps each task on the thread that ran it. */
#ifndef ANALYZER_ANALYSES_GRAPH_EXTRACT_THREADS_TASKS_H
#define ANALYZER_ANALYSES_GRAPH_EXTRACT_THREADS_TASKS_H

#include "analyzer/analyses/graph/extract/builder.h"

struct tasks {
	struct builder *builder;
	uint32_t *running;                   /* for each row, the ID of its task; 0 for its implicit one */
	struct task_loop *loops;             /* for each process */
	struct summarised_tasks *summarised; /* the same */
	struct map tasks, items;
};

void tasks_start(struct tasks *tasks, struct builder *builder);

void tasks_create(struct tasks *tasks, struct built_row *row);

/* Beginning returns the task that the row was running, to pass to ending. */
uint32_t tasks_begin(struct tasks *tasks, struct built_row *row, struct graph_code code);
void tasks_end(struct tasks *tasks, struct built_row *row, uint32_t outer);

/* A taskwait. With `depend`, its links name what it waits for. Entering returns the point to pass to leaving. */
uint32_t tasks_enter_wait(struct tasks *tasks, struct built_row *row);
void tasks_leave_wait(struct tasks *tasks, struct built_row *row, uint32_t awaited);

/* A taskgroup or a taskloop. Entering returns the point to pass to leaving. */
uint32_t tasks_enter_group(struct tasks *tasks, struct built_row *row);
uint32_t tasks_enter_loop(struct tasks *tasks, struct built_row *row);
void tasks_leave_group(struct tasks *tasks, struct built_row *row, uint32_t outer);

/* All the children of the row's task have ended, as they have after a barrier. */
void tasks_forget_children(struct tasks *tasks, struct built_row *row);

#endif
