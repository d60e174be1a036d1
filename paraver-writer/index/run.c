#include "paraver-writer/index/run.h"

#include <string.h>

#include "paraver-writer/index/oversubscription.h"

enum { MISSED_HEARTBEATS = 10, KILLED_TAIL_SHARE = 50, MOST_NAMED = 20 };

/* The largest value that the transport can reduce. */
static const uint64_t none = INT64_MAX;

static uint64_t start_of(const struct spooled_process *process)
{
	return process->header.start.ns % none;
}

static bool choose_id(struct run *run)
{
	uint64_t oldest = none, id = 0;
	ARRAY_EACH (process, run->processes)
		if (start_of(process) < oldest)
			oldest = start_of(process);
	oldest = worker_reduce_one(&run->worker, oldest, REDUCE_MIN);
	ARRAY_EACH (process, run->processes)
		if (start_of(process) == oldest && (process->header.run & none) > id)
			id = process->header.run & none;
	run->id = worker_reduce_one(&run->worker, id, REDUCE_MAX);
	run->started = oldest;
	return oldest != none;
}

static bool belongs(const struct run *run, const struct spooled_process *process)
{
	return (process->header.run & none) == run->id;
}

static void count_ranks(struct run *run)
{
	uint64_t counts[2] = {0};
	ARRAY_EACH (process, run->processes) {
		const struct spool_process *header = &process->header;
		if (!belongs(run, process))
			continue;
		uint64_t ranks = header->ranks > header->rank ? header->ranks : header->rank + 1;
		counts[0] = ranks > counts[0] ? ranks : counts[0];
		counts[1] |= header->ranks > 0;
	}
	worker_reduce(&run->worker, counts, 2, REDUCE_MAX);
	run->rank_count = (uint32_t)counts[0];
	run->is_mpi = counts[1];
}

static _Noreturn void refuse_rows(struct run *run, uint64_t rows)
{
	worker_fail(&run->worker,
	            "the trace would have at least %llu rows, and Paraver holds %d; choose some of the ranks, as in "
	            "traceprv merge --ranks 0-1023.",
	            (unsigned long long)rows, PARAVER_MAX_ROWS);
}

static void number_tasks(struct run *run)
{
	const struct merge_request *request = run->request;
	run->task_of_rank = worker_allocate(&run->worker, run->rank_count, sizeof *run->task_of_rank);
	for (uint32_t rank = 0; rank < run->rank_count; rank++) {
		bool wanted = !request->rank_range_count;
		for (size_t i = 0; i < request->rank_range_count; i++)
			wanted |= request->ranks[i].first <= rank && rank <= request->ranks[i].last;
		run->task_of_rank[rank] = wanted ? run->task_count++ : NO_TASK;
	}
	if (!run->task_count)
		worker_fail(&run->worker, "the run has %u ranks, and none of them was chosen.", run->rank_count);
	if (run->task_count > PARAVER_MAX_ROWS)
		refuse_rows(run, run->task_count);

	run->tasks = worker_allocate(&run->worker, run->task_count, sizeof *run->tasks);
	for (uint32_t rank = 0; rank < run->rank_count; rank++)
		if (run->task_of_rank[rank] != NO_TASK)
			run->tasks[run->task_of_rank[rank]].rank = rank;
}

/* Without `starts`, returns each task's earliest start. With them, returns the lowest worker that has the process which
 * started then. */
static uint64_t *least_by_task(struct run *run, const uint64_t *starts)
{
	uint64_t *least = worker_allocate(&run->worker, run->task_count, sizeof *least);
	for (size_t task = 0; task < run->task_count; task++)
		least[task] = none;
	ARRAY_EACH (process, run->processes) {
		if (process->task == NO_TASK || (starts && starts[process->task] != start_of(process)))
			continue;
		uint64_t value = starts ? run->worker.rank : start_of(process);
		least[process->task] = value < least[process->task] ? value : least[process->task];
	}
	worker_reduce(&run->worker, least, run->task_count, REDUCE_MIN);
	return least;
}

/* A launcher may give successive runs the same ID. A rank then has two processes, and the older is merged. */
static void choose_processes(struct run *run, struct merge_file **files)
{
	struct worker *worker = &run->worker;
	for (size_t i = 0; i < run->processes.count; i++) {
		struct spooled_process *process = &run->processes.items[i];
		process->task = belongs(run, process) ? run->task_of_rank[process->header.rank] : NO_TASK;
		files[i]->taken = belongs(run, process) && process->task == NO_TASK;
	}
	uint64_t *starts = least_by_task(run, NULL), *owners = least_by_task(run, starts);

	size_t kept = 0;
	for (size_t i = 0; i < run->processes.count; i++) {
		const struct spooled_process *process = &run->processes.items[i];
		if (process->task == NO_TASK || starts[process->task] != start_of(process))
			continue;
		files[i]->taken = true;
		if (owners[process->task] == worker->rank && !run->tasks[process->task].rows++)
			run->processes.items[kept++] = *process;
	}
	run->processes.count = kept;

	for (uint32_t task = 0; task < run->task_count; task++) {
		run->tasks[task].owner = (uint32_t)(owners[task] == none ? task % worker->size : owners[task]);
		if (owners[task] == none && run->tasks[task].owner == worker->rank)
			*WORKER_ADD(worker, run->processes) = (struct spooled_process){.task = task, .host = "unknown"};
	}
	worker_free(starts);
	worker_free(owners);
}

bool run_choose(struct run *run)
{
	const struct merge_request *request = run->request;
	struct merge_file **files = worker_allocate(&run->worker, request->file_count, sizeof(struct merge_file *));
	for (size_t i = 0; i < request->file_count; i++) {
		if (request->files[i].taken)
			continue;
		files[run->processes.count] = &request->files[i];
		request->files[i].taken = true; /* also if the file proves unreadable */
		spooled_process_identify(&run->reader, WORKER_ADD(&run->worker, run->processes),
		                         request->files[i].path);
	}
	if (!choose_id(run))
		return false;
	count_ranks(run);
	number_tasks(run);
	choose_processes(run, files);
	return true;
}

static void declare(struct run *run, const struct spooled_process *process)
{
	struct catalog *catalog = &run->catalog;
	catalog_add(catalog, 0, CATALOG_HOST, 0, process->host);
	for (uint64_t thread = 0; thread < process->rows.count; thread++)
		if (process->rows.items[thread].label)
			catalog_add(catalog, 0, CATALOG_ROW_LABEL, (uint64_t)process->task << 32 | thread,
			            process->rows.items[thread].label);
	if (process->end.cut_short || process->damage)
		catalog_add_type(catalog, TYPE_CUT_SHORT);
	for (uint32_t type = TYPE_MPI_INSTANCE; spooled_process_may_wait(process) && type <= TYPE_MPI_MESSAGE_SIZE;
	     type++)
		catalog_add_type(catalog, type);
	if (process->end.cut_short == CUT_EXITED)
		catalog_add(catalog, TYPE_CUT_SHORT, CATALOG_VALUE_LABEL, CUT_EXITED,
		            "The process ended without MPI_Finalize");
	if (cut_disables(process->end.cut_short) || process->damage || !process->rows.count)
		catalog_add_type(catalog, TYPE_TRACING);
}

static void declare_own_labels(struct run *run)
{
	struct catalog *catalog = &run->catalog;
	catalog_add_type(catalog, TYPE_APPLICATION);
	catalog_add(catalog, TYPE_APPLICATION, CATALOG_VALUE_LABEL, 1, "Begin");
	catalog_add(catalog, TYPE_TRACING, CATALOG_VALUE_LABEL, 1, "Enabled");
	catalog_add(catalog, TYPE_CUT_SHORT, CATALOG_VALUE_LABEL, CUT_KILLED, "The process was killed");
	catalog_add(catalog, TYPE_CUT_SHORT, CATALOG_VALUE_LABEL, CUT_STOPPED, "Recording was stopped");
	catalog_add(catalog, TYPE_CUT_SHORT, CATALOG_VALUE_LABEL, CUT_DAMAGED, "The spool was damaged");
	static const char *const operations[] = {[UNFINISHED_SEND] = "Send",
	                                         [UNFINISHED_RECEIVE] = "Receive",
	                                         [UNFINISHED_PROBE] = "Probe",
	                                         [UNFINISHED_COLLECTIVE] = "Collective",
	                                         [UNFINISHED_OTHER] = "File or window",
	                                         [UNFINISHED_UNRECEIVED] = "Message not received"};
	for (uint64_t kind = UNFINISHED_SEND; kind <= UNFINISHED_UNRECEIVED; kind++)
		catalog_add(catalog, TYPE_MPI_UNFINISHED, CATALOG_VALUE_LABEL, kind, operations[kind]);
	if (run->is_mpi)
		catalog_add(catalog, 0, CATALOG_COMMUNICATOR, SPOOL_WORLD, NULL);
}

/* Rows are numbered in task order. Each row also has a CPU of its own; CPUs are numbered in node order. */
static void number_rows(struct run *run)
{
	struct worker *worker = &run->worker;
	uint64_t *shapes = worker_allocate(worker, run->task_count, sizeof *shapes), rows = 0;
	ARRAY_EACH (process, run->processes) {
		int64_t node = catalog_number(&run->catalog,
		                              (struct catalog_entry){.kind = CATALOG_HOST, .text = process->host});
		shapes[process->task] = (uint64_t)node << 32 | (process->rows.count ? process->rows.count : 1);
	}
	worker_reduce(worker, shapes, run->task_count, REDUCE_MAX);

	run->node_rows = worker_allocate(worker, run->task_count, sizeof *run->node_rows);
	for (struct run_task *task = run->tasks; task < run->tasks + run->task_count; task++) {
		task->node = (uint32_t)(shapes[task - run->tasks] >> 32);
		task->rows = (uint32_t)shapes[task - run->tasks];
		task->first_row = (uint32_t)rows;
		task->first_cpu = run->node_rows[task->node];
		rows += task->rows;
		run->node_rows[task->node] += task->rows;
		run->node_count = task->node < run->node_count ? run->node_count : task->node + 1;
	}
	if (rows > PARAVER_MAX_ROWS)
		refuse_rows(run, rows);
	run->row_count = (uint32_t)rows;

	uint64_t *first_cpus = shapes;
	for (uint32_t node = 0; node < run->node_count; node++)
		first_cpus[node] = node ? first_cpus[node - 1] + run->node_rows[node - 1] : 0;
	for (struct run_task *task = run->tasks; task < run->tasks + run->task_count; task++)
		task->first_cpu += (uint32_t)first_cpus[task->node];
	ARRAY_EACH (process, run->processes)
		for (uint32_t thread = 0; thread < process->rows.count; thread++)
			process->rows.items[thread].number = (uint16_t)(run->tasks[process->task].first_row + thread);
	worker_free(shapes);
}

void run_index(struct run *run)
{
	struct clock_readings *readings = worker_allocate(&run->worker, run->task_count, sizeof *readings);
	ARRAY_EACH (process, run->processes) {
		if (process->path)
			spooled_process_index(&run->reader, process);
		declare(run, process);
		if (process->rows.count)
			readings[process->task] =
				(struct clock_readings){process->header.clock | 1,
			                                process->first_ticks,
			                                {process->header.start, process->last_instant},
			                                {process->syncs[0], process->syncs[1]}};
	}
	declare_own_labels(run);
	oversubscription_note(&run->catalog, run->processes.items, run->processes.count);
	trace_definitions_declare(&run->definitions, run->request->binary_folders);
	catalog_unite(&run->catalog);
	trace_definitions_resolve(&run->definitions);
	number_rows(run);
	timebase_build(&run->timebase, &run->worker, readings, run->task_count);
	worker_free(readings);
	ARRAY_EACH (process, run->processes)
		process->ticks_in_ns =
			(1ULL << CLOCK_RATE_BITS) / timebase_clock(&run->timebase, process->task)->rate + 1;
}

struct run_totals run_count_totals(struct run *run)
{
	struct run_totals totals = {0};
	ARRAY_EACH (process, run->processes) {
		if (process->damage && totals.damaged++ < MOST_NAMED)
			worker_say(&run->worker, "%s (rank %u) is damaged: %s.", process->path, process->header.rank,
			           process->damage);
		totals.killed += process->end.cut_short == CUT_KILLED;
		totals.exited += process->end.cut_short == CUT_EXITED;
		totals.stopped += process->end.cut_short == CUT_STOPPED;
		totals.absent += !process->path;
		totals.live_gone += process->live_is_gone;
		totals.words += process->words;
		totals.event_words += process->event_words;
		totals.message_ends += process->message_ends;
	}
	worker_reduce(&run->worker, (uint64_t *)&totals, sizeof totals / sizeof(uint64_t), REDUCE_SUM);
	return totals;
}

static bool ends_with_entry(const struct spooled_process *process)
{
	ARRAY_EACH (row, process->rows)
		if (row->last_entry_ticks == process->end.at.ticks)
			return true;
	return false;
}

/* A killed process died some time after its last heartbeat. Without heartbeats, that time is unknown. */
static bool may_have_lived_to_the_end(const struct run *run, const struct spooled_process *process)
{
	uint64_t alive = clock_map_time(timebase_clock(&run->timebase, process->task), process->end.at.ticks);
	return process->end.cut_short == CUT_KILLED &&
	       (!process->alive_ticks || alive + MISSED_HEARTBEATS * spool_heartbeat_ns(alive) >= run->duration);
}

void run_close_rows(struct run *run)
{
	struct worker *worker = &run->worker;
	uint64_t duration = 2;
	ARRAY_EACH (process, run->processes) {
		uint64_t end = clock_map_time(timebase_clock(&run->timebase, process->task), process->end.at.ticks);
		/* The call in which a job hung is its last event, and would otherwise have no length. */
		if (run->is_mpi && process->end.cut_short == CUT_KILLED && ends_with_entry(process))
			end += end / KILLED_TAIL_SHARE;
		duration = process->rows.count && end > duration ? end : duration;
	}
	run->duration = worker_reduce_one(worker, duration, REDUCE_MAX);

	ARRAY_EACH (process, run->processes) {
		uint64_t last = clock_map_ticks(timebase_clock(&run->timebase, process->task), run->duration);
		uint64_t end = may_have_lived_to_the_end(run, process) ? last : process->end.at.ticks;
		ARRAY_EACH (row, process->rows)
			spooled_row_close(worker, row, end, (enum cut_short)process->end.cut_short, last);
		if (!process->rows.count) {
			struct spooled_row *row = WORKER_ADD(worker, process->rows);
			*row = (struct spooled_row){.number = (uint16_t)run->tasks[process->task].first_row};
			spooled_row_make_absent(worker, row, run->duration);
		}
	}
}
