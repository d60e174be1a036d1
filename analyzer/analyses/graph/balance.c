#include "analyzer/analyses/graph/balance.h"

enum { PAGE_CELLS = 1024, MOST_EMPTY_CELLS = 1 << 18, CELLS_FOR_EACH_USED = 4 };

#define ALONE_SHARE 0.98

/* The two ways to count steps: by phases, and by stretches of the work between two waits. */
enum balance_count { BY_PHASE, BY_STRETCH, COUNTS };

/* After a team's sum come the numbers of its threads that arrive at an OpenMP barrier, and of those that work. */
enum { ARRIVALS = 1, WORKERS, TEAM_COLUMNS };

struct balanced_task {
	uint64_t steps[COUNTS];
	bool stretch_has_work;
	uint64_t pattern,
		hashed; /* a hash of the number of stretches at the end of each phase that has any; the last number */
};

/* A thread takes over its task's step only when it synchronises: its work may be listed after another thread's call. */
struct balanced_row {
	struct balanced_task *task;
	uint64_t steps[COUNTS];
	uint64_t measured_steps[COUNTS];
	double measured;      /* in those steps, and not yet in the tables */
	uint64_t factor_step; /* plus 1 */
	double factor;
};

struct balance {
	const struct trace *trace;
	const uint64_t *missed_phases;
	bool of_threads, is_measured, is_irregular;
	struct balanced_task *tasks;
	struct balanced_row *rows;

	/* A table has a line for each step, with the time of each row or rank, and then the sums of each team or of all. */
	struct scratch tables[COUNTS];
	uint32_t width;
	uint64_t stretches;
	double work, work_alone;

	bool *task_works, *row_works;
	uint32_t sharing_tasks, working_tasks, working_rows;
};

static void start_walk(struct balance *balance)
{
	const struct trace *trace = balance->trace;
	for (uint32_t i = 0; i < trace->task_count; i++)
		balance->tasks[i] =
			(struct balanced_task){.steps[BY_PHASE] = balance->of_threads ? 0 : balance->missed_phases[i]};
	for (uint32_t i = 0; i < trace->row_count; i++) {
		struct balanced_task *task = &balance->tasks[trace->rows[i].task];
		balance->rows[i] = (struct balanced_row){task, .steps[BY_PHASE] = task->steps[BY_PHASE]};
	}
}

struct balance *balance_new(const struct graph *graph, bool of_threads)
{
	const struct trace *trace = graph->trace;
	struct balance *balance = g_new(struct balance, 1);
	*balance = (struct balance){trace,
	                            graph->missed_phases,
	                            of_threads,
	                            .is_irregular = of_threads,
	                            .tasks = g_new0(struct balanced_task, trace->task_count),
	                            .rows = g_new0(struct balanced_row, trace->row_count),
	                            .width = of_threads ? trace->row_count + TEAM_COLUMNS * trace->task_count
	                                                : trace->task_count + 1,
	                            .task_works = g_new0(bool, trace->task_count),
	                            .row_works = g_new0(bool, trace->row_count)};
	for (int i = 0; i < COUNTS; i++)
		balance->tables[i].page_bytes = PAGE_CELLS * sizeof(double);
	start_walk(balance);
	return balance;
}

void balance_free(struct balance *balance)
{
	for (int i = 0; i < COUNTS; i++)
		scratch_clear(&balance->tables[i]);
	g_free(balance->tasks);
	g_free(balance->rows);
	g_free(balance->task_works);
	g_free(balance->row_works);
	g_free(balance);
}

static inline double *cell(struct balance *balance, enum balance_count count, uint64_t step, uint32_t column)
{
	uint64_t index = step * balance->width + column;
	return (double *)scratch_page(&balance->tables[count], index / PAGE_CELLS) + index % PAGE_CELLS;
}

static inline uint32_t own_column(const struct balance *balance, uint32_t row)
{
	return balance->of_threads ? row : balance->trace->rows[row].task;
}

static inline uint32_t sum_column(const struct balance *balance, uint32_t row)
{
	return balance->of_threads ? balance->trace->row_count + TEAM_COLUMNS * balance->trace->rows[row].task
	                           : balance->trace->task_count;
}

static inline struct balanced_task *task_of(const struct balance *balance, uint32_t row)
{
	return balance->rows[row].task;
}

static inline const uint64_t *steps_of(const struct balance *balance, uint32_t row)
{
	return balance->of_threads ? task_of(balance, row)->steps : balance->rows[row].steps;
}

/* 0 if the step has no work. */
static double mean_of(struct balance *balance, enum balance_count count, uint64_t step, uint32_t row)
{
	uint32_t column = sum_column(balance, row);
	double sharers = balance->sharing_tasks;
	if (balance->of_threads) {
		/* Pthreads and the members of nested teams work, but arrive at no barrier of the outermost team. */
		sharers = *cell(balance, count, step, column + ARRIVALS);
		sharers = MAX(sharers, *cell(balance, count, step, column + WORKERS));
	}
	return sharers > 0 ? *cell(balance, count, step, column) / sharers : 0;
}

static inline void note_work(struct balance *balance, uint32_t row)
{
	struct balanced_task *task = task_of(balance, row);
	task->stretch_has_work |= balance->rows[row].steps[BY_STRETCH] == task->steps[BY_STRETCH];
}

void balance_wait(struct balance *balance, uint32_t row, bool in_mpi)
{
	struct balanced_task *task = task_of(balance, row);
	if (in_mpi && task->stretch_has_work) {
		task->stretch_has_work = false;
		balance->stretches++;
		/* Where few ranks do the work, the table would be mostly empty. */
		balance->is_irregular |= ++task->steps[BY_STRETCH] * balance->width >
		                                 CELLS_FOR_EACH_USED * balance->stretches + MOST_EMPTY_CELLS &&
		                         !balance->is_measured;
	}
	memcpy(balance->rows[row].steps, task->steps, sizeof task->steps);
}

/* In a phase, a rank's own pieces of the work may lie anywhere, and stretching them far would hold the others up. So it
 * does the rest of what it takes over when it would have waited. */
enum { MOST_STRETCH = 3 };

static double missing_share(struct balance *balance, uint32_t row)
{
	if (!balance->is_measured || !balance->is_irregular)
		return 0;
	uint64_t step = task_of(balance, row)->steps[BY_PHASE];
	double own = *cell(balance, BY_PHASE, step, own_column(balance, row)),
	       mean = mean_of(balance, BY_PHASE, step, row);
	if (balance->of_threads)
		return own > 0 ? 0 : mean;
	bool shares = balance->working_tasks == 1 || balance->task_works[balance->trace->rows[row].task];
	return shares && MOST_STRETCH * own < mean
	               ? (mean - MOST_STRETCH * own) * balance->working_tasks / balance->working_rows
	               : 0;
}

double balance_phase(struct balance *balance, uint32_t row, enum op_phase phase)
{
	struct balanced_task *task = task_of(balance, row);
	if (balance->of_threads == (phase == PHASE_RANKS))
		return 0;
	double share = phase == PHASE_TEAM ? 0 : missing_share(balance, row);
	if (phase != PHASE_THREAD) {
		task->steps[BY_PHASE]++;
		balance_wait(balance, row, true);
		if (task->steps[BY_STRETCH] > task->hashed)
			task->pattern = hash_word(task->pattern + task->steps[BY_PHASE],
			                          task->hashed = task->steps[BY_STRETCH]);
	} else if (!balance->is_measured) {
		++*cell(balance, BY_PHASE, task->steps[BY_PHASE], sum_column(balance, row) + ARRIVALS);
	}
	return share;
}

static void store_measured(struct balance *balance, uint32_t index)
{
	struct balanced_row *row = &balance->rows[index];
	if (row->measured == 0)
		return;
	for (enum balance_count count = 0; count <= (balance->is_irregular ? BY_PHASE : BY_STRETCH); count++) {
		uint64_t step = row->measured_steps[count];
		bool is_first =
			(*cell(balance, count, step, own_column(balance, index)) += row->measured) == row->measured;
		*cell(balance, count, step, sum_column(balance, index)) += row->measured;
		if (is_first && balance->of_threads)
			++*cell(balance, count, step, sum_column(balance, index) + WORKERS);
	}
	balance->task_works[balance->trace->rows[index].task] = balance->row_works[index] = true;
	row->measured = 0;
}

void balance_measure(struct balance *balance, uint32_t index, double time)
{
	struct balanced_row *row = &balance->rows[index];
	const uint64_t *steps = steps_of(balance, index);
	if (memcmp(row->measured_steps, steps, sizeof row->measured_steps) != 0) {
		store_measured(balance, index);
		memcpy(row->measured_steps, steps, sizeof row->measured_steps);
	}
	row->measured += time;
	note_work(balance, index);
}

void balance_end_measuring(struct balance *balance)
{
	const struct trace *trace = balance->trace;
	const struct balanced_task *first = NULL;
	for (uint32_t i = 0; i < trace->row_count; i++)
		store_measured(balance, i);
	for (uint32_t i = 0; i < trace->task_count; i++) {
		if (!balance->task_works[i])
			continue;
		first = first ? first : &balance->tasks[i];
		balance->is_irregular |= balance->tasks[i].pattern != first->pattern;
		balance->working_tasks++;
	}
	for (uint32_t i = 0; i < trace->row_count; i++)
		balance->working_rows += balance->row_works[i];
	balance->sharing_tasks = balance->working_tasks == 1 ? trace->task_count : balance->working_tasks;
	balance->is_irregular |= balance->working_tasks == 1;
	balance->is_measured = true;
	start_walk(balance);
}

double balance_factor(struct balance *balance, uint32_t index)
{
	struct balanced_row *row = &balance->rows[index];
	enum balance_count count = balance->is_irregular ? BY_PHASE : BY_STRETCH;
	uint64_t step = steps_of(balance, index)[count];
	note_work(balance, index);
	if (row->factor_step != step + 1) {
		double mean = mean_of(balance, count, step, index),
		       own = *cell(balance, count, step, own_column(balance, index));
		if (balance->of_threads) {
			balance->work += own;
			balance->work_alone +=
				own >= ALONE_SHARE * *cell(balance, count, step, sum_column(balance, index)) ? own : 0;
		}
		row->factor = mean > 0 ? mean / MAX(own, 1) : 1;
		row->factor =
			balance->is_irregular && !balance->of_threads ? MIN(row->factor, MOST_STRETCH) : row->factor;
		row->factor_step = step + 1;
	}
	return row->factor;
}

double balance_share_alone(const struct balance *balance)
{
	return balance->work > 0 ? balance->work_alone / balance->work : 0;
}
