/* The figures are kept as entries of KIND_EFFICIENCY, whose parent is the region, or NO_ITEM for the run. In the one named
 * USEFUL, `threads` has the useful times and `ranks` the runtimes. In OUTSIDE_MPI, `ranks` has the times outside MPI. */
#include "profile/efficiency.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "events/paraver.h"

#define USEFUL "useful"
#define OUTSIDE_MPI "outside MPI"

enum {
	HELPER_DIVISOR = 10,    /* without OpenMP, a thread is a helper if the first works this many times as long */
	KEPT_DIVISOR = 1000,    /* a region has entries if it takes such a part of a rank's time */
	SHOWN_DIVISOR = 100,    /* and is listed if it takes such a part of the run */
	RECORDED_DIVISOR = 100, /* a rank counts if it records for such a part of its time */
};

/* The inclusive times of one of the first row's functions or paths. */
struct region_sums {
	uint64_t useful, in_mpi;
	double shared; /* scratch: a further thread's useful time */
};

struct region_adder {
	struct profile *profile;
	uint32_t rank;
	const struct profile_row *first;
	const uint32_t *entries;
	struct region_sums *functions, *paths;
};

static void add_time(struct profile *profile, uint32_t region, const char *name, bool of_thread, uint64_t time,
                     uint32_t rank)
{
	struct entry_figures identity = {KIND_EFFICIENCY, region, .function = NO_ITEM};
	uint32_t index = profile_find_entry(profile, &identity, name, "");
	if (index == NO_ITEM)
		return;
	struct entry_figures *figures = &profile_entry(profile, index)->figures;
	profile_add_spread(of_thread ? &figures->threads : &figures->ranks,
	                   &(struct time_spread){1, time, time, time, rank});
}

static const struct row_path *path_at(const struct profile_row *row, uint64_t index)
{
	return map_at(&row->paths, index);
}

/* Whether the path is not within another call of its function. */
static bool is_outermost(const struct profile_row *row, const struct row_path *path)
{
	for (uint64_t outer = path->key.major; outer != NO_ITEM; outer = path_at(row, outer)->key.major)
		if (path_at(row, outer)->key.minor == path->key.minor)
			return false;
	return true;
}

/* Turns the paths' own sums into inclusive ones, and gives each function those of its paths. */
static void sum_up(const struct region_adder *adder)
{
	memset(adder->functions, 0, adder->first->functions.count * sizeof *adder->functions);
	for (size_t i = adder->first->paths.count; i--;) {
		const struct row_path *path = path_at(adder->first, i);
		struct region_sums *targets[] = {path->key.major == NO_ITEM ? NULL : &adder->paths[path->key.major],
		                                 is_outermost(adder->first, path) ? &adder->functions[path->key.minor]
		                                                                  : NULL};
		for (int each = 0; each < 2; each++)
			if (targets[each])
				*targets[each] = (struct region_sums){targets[each]->useful + adder->paths[i].useful,
				                                      targets[each]->in_mpi + adder->paths[i].in_mpi,
				                                      targets[each]->shared + adder->paths[i].shared};
	}
}

/* A further thread's paths start at its parallel regions. Its useful time in each function goes to the first thread's paths
 * that end in that function, in proportion to their times; or else where its caller's goes. */
static void share_out(const struct region_adder *adder, const struct profile_row *row)
{
	const struct profile_row *first = adder->first;
	for (size_t i = 0; i < first->functions.count; i++)
		adder->functions[i].shared = 0;
	MAP_EACH (const struct row_path, path, &row->paths) {
		const struct row_function *known = NULL;
		for (const struct row_path *outer = path; outer && !(known && known->sums.inclusive);
		     outer = outer->key.major == NO_ITEM ? NULL : path_at(row, outer->key.major)) {
			const struct row_function *function = map_at(&row->functions, outer->key.minor);
			known = map_find(&first->functions, function->key.major, function->key.minor);
		}
		if (known && known->sums.inclusive)
			adder->functions[known - (const struct row_function *)first->functions.items].shared +=
				(double)path->useful / (double)known->sums.inclusive;
	}
	for (size_t i = 0; i < first->paths.count; i++) {
		const struct row_path *path = path_at(first, i);
		double shared = is_outermost(first, path)
		                        ? adder->functions[path->key.minor].shared * (double)path->inclusive
		                        : 0;
		adder->paths[i] = (struct region_sums){.shared = shared};
	}
}

static void add_regions(const struct region_adder *adder, const struct profile_row *row)
{
	const struct profile_row *first = adder->first;
	for (size_t i = 0; row == first && i < first->paths.count; i++)
		adder->paths[i] = (struct region_sums){path_at(first, i)->useful, path_at(first, i)->in_mpi, 0};
	if (row != first)
		share_out(adder, row);
	sum_up(adder);
	for (size_t i = 0; i < first->functions.count; i++) {
		const struct row_function *function = map_at(&first->functions, i);
		const struct region_sums *sums = &adder->functions[i];
		uint64_t length = function->sums.inclusive + function->joining;
		if (function->kind > KIND_PARALLEL || function->sums.untraced_calls || adder->entries[i] == NO_ITEM ||
		    length <= (first->now - first->start) / KEPT_DIVISOR)
			continue;
		add_time(adder->profile, adder->entries[i], USEFUL, true,
		         MIN(sums->useful + (uint64_t)(sums->shared + 0.5), length), adder->rank);
		if (row != first)
			continue;
		add_time(adder->profile, adder->entries[i], USEFUL, false, length, adder->rank);
		add_time(adder->profile, adder->entries[i], OUTSIDE_MPI, false, length - MIN(sums->in_mpi, length),
		         adder->rank);
	}
}

static bool is_worker(const struct profile_row *row, const struct profile_row *first)
{
	if (!row || row->device || row->is_monitor)
		return false;
	uint64_t useful = row->state_times[STATE_RUNNING];
	return row == first || row->was_in_team ||
	       (!first->was_in_team && useful && useful >= first->state_times[STATE_RUNNING] / HELPER_DIVISOR);
}

void profile_efficiency_add(struct profile *profile, uint32_t rank, struct profile_row *const *rows, size_t count,
                            const uint32_t *entries)
{
	const struct profile_row *first = rows[0];
	struct row_progress end = first->finalizing.recorded ? first->finalizing : profile_row_progress(first);
	uint64_t runtime = end.recorded - first->started.recorded, in_mpi = end.in_mpi - first->started.in_mpi;
	if (first->is_monitor ||
	    (first->state_times[STATE_DISABLED] && runtime <= (first->now - first->start) / RECORDED_DIVISOR))
		return;
	add_time(profile, NO_ITEM, USEFUL, false, runtime, rank);
	add_time(profile, NO_ITEM, OUTSIDE_MPI, false, runtime - MIN(in_mpi, runtime), rank);

	struct region_sums *sums = allocator_resize(first->allocator, NULL,
	                                            (first->functions.count + first->paths.count + 1) * sizeof *sums);
	struct region_adder adder = {profile, rank, first, entries, sums, sums ? sums + first->functions.count : NULL};
	profile->totals.incomplete |= !sums;
	for (size_t i = 0; i < count; i++) {
		if (!is_worker(rows[i], first))
			continue;
		uint64_t useful = i ? rows[i]->state_times[STATE_RUNNING] : end.useful - first->started.useful;
		add_time(profile, NO_ITEM, USEFUL, true, MIN(useful, runtime), rank);
		if (sums && !first->runs_tasks)
			add_regions(&adder, rows[i]);
	}
	allocator_free(first->allocator, sums);
}

static const struct column columns[] = {
	{"runtime_ns", "Runtime", UNIT_TIME},
	{"parallel_efficiency", "Parallel", UNIT_FRACTION},
	{"load_balance", "Load balance", UNIT_FRACTION},
	{"communication_efficiency", "Communication", UNIT_FRACTION},
	{"mpi_parallel_efficiency", "MPI parallel", UNIT_FRACTION},
	{"mpi_load_balance", "MPI balance", UNIT_FRACTION},
	{"mpi_communication_efficiency", "MPI communication", UNIT_FRACTION},
	{"openmp_parallel_efficiency", "OpenMP parallel", UNIT_FRACTION},
	{"name", "Region", UNIT_NONE},
	{"location", "Line", UNIT_NONE},
};

/* The two entries of the run or a region. */
struct efficiency_entries {
	const struct entry_figures *useful, *outside;
};

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* Its items are by the region's index + 1. The caller frees it. */
static struct efficiency_entries *find_entries(const struct profile *profile, bool *lacks_threads)
{
	struct efficiency_entries *found = calloc(profile->entries.count + 1, sizeof *found);
	bool has_bursts = *lacks_threads = false;
	MAP_EACH (const struct profile_entry, entry, &profile->entries) {
		const struct entry_figures *figures = &entry->figures;
		has_bursts |= figures->kind == KIND_COUNTER && figures->type == TYPE_GAP_MPI_TIME;
		*lacks_threads |= figures->kind == KIND_NOTE && (starts_with(entry->name, PARAVER_NO_OPENMP_NOTE) ||
		                                                 starts_with(entry->name, PARAVER_NO_THREADS_NOTE));
		if (found && figures->kind == KIND_EFFICIENCY)
			*(strcmp(entry->name, USEFUL) == 0 ? &found[figures->parent + 1].useful
			                                   : &found[figures->parent + 1].outside) = figures;
	}
	if (found && !has_bursts && found->useful && found->outside)
		return found;
	free(found);
	return NULL;
}

static void add_factors(struct table *table, bool is_known, const struct time_spread *times, uint64_t count,
                        uint64_t runtime)
{
	double mean = is_known ? (double)times->sum / (double)count : NAN;
	table_real(table, runtime ? mean / (double)runtime : NAN);
	table_real(table, times->most ? mean / (double)times->most : NAN);
	table_real(table, is_known && runtime ? (double)times->most / (double)runtime : NAN);
}

/* MPI's figures are given where they differ from the overall ones. */
static void add_row(struct table *table, const struct efficiency_entries *run, const struct efficiency_entries *region,
                    bool lacks_threads)
{
	uint64_t threads = run->useful->threads.count, ranks = run->useful->ranks.count,
		 runtime = region->useful->ranks.most;
	bool is_hybrid = ranks > 1 && (threads > ranks || lacks_threads);
	double outside = (double)region->outside->ranks.sum * (double)threads;
	table_count(table, runtime);
	add_factors(table, !lacks_threads && threads, &region->useful->threads, threads, runtime);
	add_factors(table, is_hybrid, &region->outside->ranks, ranks, runtime);
	table_real(table, is_hybrid && !lacks_threads && outside > 0
	                          ? (double)region->useful->threads.sum * (double)ranks / outside
	                          : NAN);
}

struct table profile_efficiency_of_run(const struct profile *profile)
{
	struct table table = {.columns = columns, .width = sizeof columns / sizeof *columns - 2};
	bool lacks_threads;
	struct efficiency_entries *found = find_entries(profile, &lacks_threads);
	if (found)
		add_row(&table, found, found, lacks_threads);
	while (!table.failed && table.count < table.width)
		table_text(&table, NULL);
	free(found);
	return table;
}

static int longest_first(const void *first, const void *second)
{
	const struct entry_figures *a = ((const struct efficiency_entries *)first)->useful,
				   *b = ((const struct efficiency_entries *)second)->useful;
	if (a->ranks.most != b->ranks.most)
		return a->ranks.most > b->ranks.most ? -1 : 1;
	return (a->parent > b->parent) - (a->parent < b->parent);
}

struct table profile_efficiency_by_region(const struct profile *profile, size_t lines)
{
	struct table table = TABLE_OF(columns);
	bool lacks_threads;
	struct efficiency_entries *found = find_entries(profile, &lacks_threads);
	if (!found)
		return table;
	size_t count = 0;
	for (size_t i = 1; i <= profile->entries.count; i++)
		if (found[i].useful && found[i].outside &&
		    found[i].useful->ranks.most >= found->useful->ranks.most / SHOWN_DIVISOR)
			found[++count] = found[i];
	qsort(found + 1, count, sizeof *found, longest_first);
	for (size_t i = 1; i <= MIN(count, lines); i++) {
		const struct profile_entry *region = profile_entry(profile, found[i].useful->parent);
		add_row(&table, found, &found[i], lacks_threads);
		table_text(&table, region->name);
		table_text(&table, *region->location ? region->location : NULL);
	}
	free(found);
	return table;
}
