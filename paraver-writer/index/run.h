/* run.h: the run that is being merged: its tasks, which all workers know, and this worker's processes. */
#ifndef PARAVER_WRITER_INDEX_RUN_H
#define PARAVER_WRITER_INDEX_RUN_H

#include "paraver-writer/index/spooled_process.h"
#include "paraver-writer/index/timebase.h"
#include "paraver-writer/request.h"

#define NO_TASK UINT32_MAX

struct run_task {
	uint32_t rank, owner, node;
	uint32_t rows, first_row, first_cpu; /* from 0 */
};

struct run {
	struct worker worker;
	const struct merge_request *request;
	struct catalog catalog;
	struct trace_definitions definitions;
	struct process_reader reader;

	uint64_t id, started; /* started: in nanoseconds since 1970 */
	bool is_mpi;
	uint32_t rank_count, task_count, row_count, node_count;
	uint32_t *task_of_rank;
	struct run_task *tasks;
	uint32_t *node_rows;
	ARRAY(struct spooled_process) processes;
	struct timebase timebase; /* has a clock for each task */
	uint64_t duration;
};

/* The workers choose the oldest run among their files, and a worker for each task. False if no file is left. */
bool run_choose(struct run *run);

/* Indexes this worker's processes; then the workers unite their catalogs, number the rows and align the clocks. */
void run_index(struct run *run);

/* Sums over all workers. */
struct run_totals {
	uint64_t killed, exited, stopped, damaged, absent, live_gone; /* numbers of tasks */
	uint64_t words, event_words, message_ends;
};

/* Call after run_index. Also prints the name of each damaged file. */
struct run_totals run_count_totals(struct run *run);

/* Once the clocks are final: finds the duration and closes every row. */
void run_close_rows(struct run *run);

#endif
