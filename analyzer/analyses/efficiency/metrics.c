#include "analyzer/analyses/efficiency/metrics.h"

#include <math.h>

#include "tools-common/intern.h"

/* Without OpenMP, a pthread is a helper if its task's first thread works more than this many times as long. */
enum { HELPER_DIVISOR = 10 };

#define LEAST_CORE_WAIT 0.05

/* Even a rank that was told not to record does so for an instant at its start. */
static bool has_recorded(const struct time_use *use, uint32_t task)
{
	return !use->tasks[task].was_paused || use->tasks[task].elapsed >= use->runtime / 100;
}

bool metrics_is_worker(const struct time_use *use, uint32_t row)
{
	const struct trace_row *place = &use->trace->rows[row];
	const struct thread_time *thread = &use->threads[row], *first = thread - place->thread;
	if (place->device || trace_row_is_monitor(place) || !has_recorded(use, place->task))
		return false;
	if (!place->thread || thread->in_openmp || thread->runs_tasks)
		return true;
	/* A burst trace shows neither a thread's parallel regions nor its short work, so the thread is trusted to work. */
	if (use->has_bursts && !thread->is_pthread)
		return true;
	if (use->tasks[place->task].has_openmp)
		return false;
	return thread->useful &&
	       (!(thread->is_pthread || use->has_mpi) || thread->useful >= first->useful / HELPER_DIVISOR);
}

static struct efficiency_factors factors_of(double sum, double count, double most, double runtime)
{
	return (struct efficiency_factors){sum / count / runtime, sum / count / most, most / runtime};
}

static double ratio(double amount, double base)
{
	return base > 0 ? amount / base : NAN;
}

static void add_counters(struct metrics *metrics, const struct time_use *use)
{
	double instructions = 0, instruction_time = 0, cycles = 0, cycle_time = 0;
	double paired_instructions = 0, paired_cycles = 0, useful = 0;
	for (uint32_t row = 0; row < use->trace->row_count; row++) {
		const struct thread_time *thread = &use->threads[row];
		if (!metrics_is_worker(use, row))
			continue;
		useful += (double)(thread->useful - thread->gap_useful);
		instructions += (double)thread->counters.instructions.sum;
		instruction_time += (double)thread->counters.instructions.time;
		cycles += (double)thread->counters.cycles.sum;
		cycle_time += (double)thread->counters.cycles.time;
		paired_instructions += (double)thread->counters.paired_instructions;
		paired_cycles += (double)thread->counters.paired_cycles;
	}
	metrics->ipc = ratio(paired_instructions, paired_cycles);
	metrics->frequency = ratio(cycles, cycle_time);
	metrics->instructions = ratio(instructions, instruction_time) * useful;
	metrics->counted_share = fmin(instruction_time > 0 ? instruction_time / useful : NAN,
	                              cycle_time > 0 ? cycle_time / useful : NAN);
}

static struct team_factors find_team_factors(const struct time_use *use)
{
	double work = 0, serial = 0, imbalance = 0, overhead = 0;
	for (uint32_t row = 0; row < use->trace->row_count; row++) {
		const struct thread_time *thread = &use->threads[row], *first = thread - use->trace->rows[row].thread;
		const struct task_time *task = &use->tasks[thread->task];
		if (!metrics_is_worker(use, row))
			continue;
		work += (double)time_use_busy(thread);
		serial += thread->is_first ? 0 : (double)(time_use_busy(first) - task->busy_in_teams);
		imbalance += thread->is_first ? (double)task->imbalance : 0;
		overhead += thread->is_first ? (double)task->overhead : 0;
	}
	return (struct team_factors){work / (work + serial), (work + serial) / (work + serial + imbalance),
	                             (work + serial + imbalance) / (work + serial + imbalance + overhead)};
}

/* Waiting for a core within MPI delays no work, and nor does it while the work is a sleep. */
static double find_core_wait(const struct trace *trace, double runtime, double most_outside_mpi)
{
	double most = 0;
	for (guint i = 0; i < trace->notes->len; i++) {
		unsigned waited, slept;
		/* NOLINTNEXTLINE(cert-err34-c): a number out of range only withholds figures */
		if (sscanf(trace->notes->pdata[i], PARAVER_SHARED_CORES_NOTE PARAVER_SHARED_CORES_FORMAT, &waited,
		           &slept) == 2)
			most = fmax(most, fmin(waited * runtime / 100, most_outside_mpi - slept * runtime / 100));
	}
	return most >= LEAST_CORE_WAIT * runtime ? most : 0;
}

struct metrics metrics_compute(const struct time_use *use)
{
	const struct trace *trace = use->trace;
	struct metrics metrics = {
		.trace = g_strdup(trace->path), .span = trace_span(trace), .runtime = (double)use->runtime};
	metrics.region = use->region ? intern_text(region_name(use->region)) : NULL;
	metrics.outside = trace->duration - (metrics.span.to - metrics.span.from);
	double most_useful = 0, outside_mpi = 0, most_outside_mpi = 0, ranks_useful = 0;
	bool has_openmp = false;

	for (uint32_t row = 0; row < trace->row_count; row++) {
		const struct thread_time *thread = &use->threads[row];
		if (!metrics_is_worker(use, row)) {
			metrics.monitors += trace_row_is_monitor(&trace->rows[row]);
			metrics.helpers += !trace->rows[row].device && !trace_row_is_monitor(&trace->rows[row]) &&
			                   has_recorded(use, thread->task);
			continue;
		}
		metrics.workers++;
		metrics.useful += (double)thread->useful;
		most_useful = MAX(most_useful, (double)thread->useful);
		if (!trace->rows[row].thread) {
			double outside =
				MAX(0, (double)use->tasks[thread->task].elapsed - (double)thread->times[ACTIVITY_MPI]);
			metrics.ranks++;
			outside_mpi += outside;
			ranks_useful += (double)thread->useful;
			has_openmp |= use->tasks[thread->task].has_openmp;
			most_outside_mpi = MAX(most_outside_mpi, outside);
		}
	}

	add_counters(&metrics, use);
	metrics.core_wait = find_core_wait(trace, metrics.runtime, most_outside_mpi);

	const struct efficiency_factors none = {NAN, NAN, NAN};
	bool threads = metrics.workers > metrics.ranks, ranks = use->has_mpi || metrics.ranks > 1;
	metrics.lacks_threads =
		trace_has_note(trace, PARAVER_NO_OPENMP_NOTE) || trace_has_note(trace, PARAVER_NO_THREADS_NOTE);
	if (metrics.lacks_threads) {
		metrics.useful = metrics.instructions = NAN;
		threads = true;
	}
	struct efficiency_factors all = metrics.all =
		metrics.lacks_threads ? none
				      : factors_of(metrics.useful, metrics.workers, most_useful, metrics.runtime);
	struct efficiency_factors mpi = metrics.mpi =
		!ranks     ? none
		: !threads ? all
			   : factors_of(outside_mpi, metrics.ranks, most_outside_mpi, metrics.runtime);
	metrics.openmp = !threads ? none
	                 : !ranks ? all
	                          : (struct efficiency_factors){all.parallel / mpi.parallel, all.balance / mpi.balance,
	                                                        all.communication / mpi.communication};
	bool shows_teams = threads && has_openmp && !metrics.lacks_threads && !use->has_bursts;
	metrics.teams = shows_teams ? find_team_factors(use) : (struct team_factors){NAN, NAN, NAN};
	metrics.ideal_runtime = metrics.serialisation = metrics.transfer = NAN;
	/* A device works outside the host's regions. */
	if (!use->region && !use->has_bursts)
		metrics.devices = *use->devices;
	metrics.offload = use->devices->count ? ratio(ranks_useful, outside_mpi) : NAN;
	return metrics;
}

void metrics_add_ideal(struct metrics *metrics, uint64_t ideal_runtime, uint64_t most_outside)
{
	if (isnan(metrics->mpi.communication))
		return;
	metrics->ideal_runtime = (double)ideal_runtime;
	metrics->serialisation = ratio((double)most_outside, (double)ideal_runtime);
	metrics->transfer = ratio(metrics->mpi.communication, metrics->serialisation);
}

static void add_factors(struct table *table, const struct efficiency_factors *factors)
{
	table_real(table, factors->parallel);
	table_real(table, factors->balance);
	table_real(table, factors->communication);
}

static void add_devices(struct table *table, const struct metrics *run)
{
	const struct device_times *devices = &run->devices;
	table_real(table, ratio(devices->kernels, devices->count * run->runtime));
	table_real(table, ratio(devices->kernels, devices->count * devices->most_kernels));
	table_real(table, ratio(devices->most_kernels, devices->busiest));
	table_real(table, devices->count ? ratio(devices->busiest, run->runtime) : NAN);
	table_real(table, run->offload);
}

struct scaling_factors metrics_compare(const struct metrics *run, const struct metrics *base, enum scaling scaling)
{
	double growth = scaling == SCALING_WEAK ? (double)run->workers / base->workers : 1;
	return (struct scaling_factors){growth * base->runtime / run->runtime, growth * base->useful / run->useful,
	                                run->ipc / base->ipc, growth * base->instructions / run->instructions,
	                                run->frequency / base->frequency};
}

/* A run is compared with those of the same region. */
static void add_scaling(struct table *table, const struct metrics *run, const struct metrics *all, size_t count,
                        enum scaling scaling)
{
	const struct metrics *base = NULL;
	size_t peers = 0;
	for (const struct metrics *other = all; other < all + count; other++) {
		if (other->region != run->region)
			continue;
		base = !peers++ || other->workers < base->workers ? other : base;
	}
	if (peers < 2)
		return;
	struct scaling_factors factors = metrics_compare(run, base, scaling);
	table_text(table, scaling == SCALING_WEAK ? "weak" : "strong");
	table_real(table, factors.speedup);
	table_real(table, run->all.parallel * factors.computation);
	table_real(table, factors.computation);
	table_real(table, factors.ipc);
	table_real(table, factors.instructions);
	table_real(table, factors.frequency);
}

struct table metrics_table(const struct metrics *metrics, size_t count, enum scaling scaling)
{
	static const struct column columns[] = {
		{"trace", NULL, UNIT_NONE},
		{NULL, "Trace", UNIT_NONE},
		{"region", "Region", UNIT_NONE},
		{"ranks", "Ranks", UNIT_NONE},
		{"threads", "Threads", UNIT_NONE},
		{"from_ns", "From", UNIT_TIME},
		{"to_ns", "To", UNIT_TIME},
		{"outside_ns", "Left out, before and after", UNIT_TIME},
		{"runtime_ns", "Runtime", UNIT_TIME},
		{"ideal_runtime_ns", "Runtime on an ideal network", UNIT_TIME},
		{"useful_ns", "Useful time, all threads", UNIT_TIME},
		{"parallel_efficiency", "Parallel efficiency", UNIT_FRACTION},
		{"load_balance", "  Load balance", UNIT_FRACTION},
		{"communication_efficiency", "  Communication efficiency", UNIT_FRACTION},
		{"mpi_parallel_efficiency", "MPI parallel efficiency", UNIT_FRACTION},
		{"mpi_load_balance", "  MPI load balance", UNIT_FRACTION},
		{"mpi_communication_efficiency", "  MPI communication efficiency", UNIT_FRACTION},
		{"serialisation_efficiency", "    Serialisation efficiency", UNIT_FRACTION},
		{"transfer_efficiency", "    Transfer efficiency", UNIT_FRACTION},
		{"openmp_parallel_efficiency", "OpenMP parallel efficiency", UNIT_FRACTION},
		{"openmp_load_balance", "  OpenMP load balance", UNIT_FRACTION},
		{"openmp_communication_efficiency", "  OpenMP communication efficiency", UNIT_FRACTION},
		{"openmp_serial_efficiency", "  By TALP: serial code", UNIT_FRACTION},
		{"openmp_region_balance", "  By TALP: balance in regions", UNIT_FRACTION},
		{"openmp_scheduling_efficiency", "  By TALP: scheduling", UNIT_FRACTION},
		{"device_parallel_efficiency", "Device parallel efficiency", UNIT_FRACTION},
		{"device_load_balance", "  Device load balance", UNIT_FRACTION},
		{"device_communication_efficiency", "  Device communication efficiency", UNIT_FRACTION},
		{"device_orchestration_efficiency", "  Device orchestration efficiency", UNIT_FRACTION},
		{"offload_efficiency", "Host's offload efficiency", UNIT_FRACTION},
		{"ipc", "Instructions per cycle", UNIT_NONE},
		{"frequency_ghz", "Frequency in GHz", UNIT_NONE},
		{"scaling", "Scaling", UNIT_NONE},
		{"speedup", "Speedup", UNIT_NONE},
		{"global_efficiency", "Global efficiency", UNIT_FRACTION},
		{"computation_scalability", "  Computation scalability", UNIT_FRACTION},
		{"ipc_scalability", "    IPC scalability", UNIT_FRACTION},
		{"instruction_scalability", "    Instruction scalability", UNIT_FRACTION},
		{"frequency_scalability", "    Frequency scalability", UNIT_FRACTION},
	};
	struct table table = TABLE_OF(columns);
	for (const struct metrics *run = metrics; run < metrics + count; run++) {
		g_autofree char *name = g_path_get_basename(run->trace);
		table_text(&table, run->trace);
		table_text(&table, name);
		table_text(&table, run->region);
		table_count(&table, run->ranks);
		table_count(&table, run->workers);
		table_count(&table, run->span.from);
		table_count(&table, run->span.to);
		table_count(&table, run->outside);
		table_real(&table, run->runtime);
		table_real(&table, run->ideal_runtime);
		table_real(&table, run->useful);
		add_factors(&table, &run->all);
		add_factors(&table, &run->mpi);
		table_real(&table, run->serialisation);
		table_real(&table, run->transfer);
		add_factors(&table, &run->openmp);
		table_real(&table, run->teams.serial);
		table_real(&table, run->teams.balance);
		table_real(&table, run->teams.scheduling);
		add_devices(&table, run);
		table_real(&table, run->ipc);
		table_real(&table, run->frequency);
		add_scaling(&table, run, metrics, count, scaling);
		while (!table.failed && table.count % table.width)
			table_text(&table, NULL);
	}
	return table;
}
