#include "analyzer/analyses/compare/comparison.h"

#include "analyzer/analyses/compare/spread.h"
#include "base/map.h"
#include "tools-common/both.h"

/* Beyond so many pairs, code of one name is matched in the order of its lines. */
enum { MOST_PAIRS = 1 << 22 };

/* So many take longer than starting a thread. */
enum { MANY_ENTRIES = 1000 };

/* One entry over the runs of one side. The major key is its identity, which leaves out all lines. */
struct side_entry {
	struct map_key key;
	const struct run_entry *entry;
	const double *times; /* for each run */
	double time, calls, samples;
	const struct side_entry *twin; /* the other side's with the same key, or NULL */
	const struct side_entry *next; /* another of this identity, or NULL */
};

/* The major key is an identity. */
struct namesakes {
	struct map_key key;
	const struct side_entry *firsts[SIDES];
	bool have_changed; /* one of them has no twin */
};

struct compared_side {
	const GArray *runs;
	struct map entries;
	GArray *times; /* for each entry, one for each run */
};

struct matching {
	struct comparison *comparison;
	struct steady_codes codes;
};

/* For entries of one identity. Call paths are ordered by their last function's line first. */
static int by_lines(const void *first, const void *second)
{
	const struct side_entry *a = first, *b = second;
	const struct run_entry *one = a->entry, *other = b->entry;
	while (one->line == other->line && one->up && other->up) {
		one -= one->up;
		other -= other->up;
	}
	return (one->line > other->line) - (one->line < other->line);
}

/* A root is a row of another table already. */
static bool is_compared(const struct run_entry *entry)
{
	return entry->table == RUN_PATHS ? entry->up : entry->table != RUN_SAMPLED || entry->samples > 0;
}

static double *times_of(const struct compared_side *side, const struct side_entry *sum)
{
	return (double *)side->times->data + (sum - (struct side_entry *)side->entries.items) * side->runs->len;
}

/* A run that lacks an entry spent no time in it. */
static void gather(void *sides, unsigned which)
{
	struct compared_side *side = (struct compared_side *)sides + which;
	guint runs = side->runs->len;
	side->entries = MAP_WITH(&trace_allocator, struct side_entry, SIZE_MAX);
	map_reserve(&side->entries, run_at(side->runs, 0)->entries->len);
	side->times = g_array_new(FALSE, TRUE, (guint)(runs * sizeof(double)));
	for (guint i = 0; i < runs; i++) {
		const GArray *entries = run_at(side->runs, i)->entries;
		for (const struct run_entry *entry = (void *)entries->data;
		     entry < (struct run_entry *)entries->data + entries->len; entry++) {
			if (!is_compared(entry))
				continue;
			uint64_t identity = hash_word(hash_text(entry->bare_names, entry->kind), entry->file);
			struct side_entry *sum = map_get(&side->entries, identity, entry->names + entry->line);
			g_array_set_size(side->times, (guint)side->entries.count);
			times_of(side, sum)[i] += entry->time;
			sum->entry = entry;
			sum->time += entry->time;
			sum->calls += entry->calls / runs;
			sum->samples += entry->samples;
		}
	}
	MAP_EACH (struct side_entry, sum, &side->entries) {
		sum->time /= runs;
		sum->times = times_of(side, sum);
	}
}

/* With one run on each side, the program's own code is taken to vary as the run does. Waiting takes up all of the run's
 * variation. A count of samples varies by its root. */
static double noise_of(const struct comparison *comparison, const struct compared_entry *entry,
                       const struct side_entry *const *sides)
{
	const struct compared_figure *runtime = &comparison->runtime;
	if (comparison->noise_source == NOISE_FROM_RUNS)
		return spread_of_runs(sides[BEFORE] ? sides[BEFORE]->times : NULL, comparison->runs[BEFORE]->len,
		                      sides[AFTER] ? sides[AFTER]->times : NULL, comparison->runs[AFTER]->len);
	bool has_runtimes_noise = entry->table == RUN_MPI || entry->table == RUN_STATES;
	double time = fmax(entry->time.means[BEFORE], entry->time.means[AFTER]), variance = 0;
	for (int side = 0; side < SIDES; side++)
		variance +=
			sides[side] && sides[side]->samples > 0 ? pow(sides[side]->time, 2) / sides[side]->samples : 0;
	double noise = runtime->noise * (has_runtimes_noise ? 1 : fmin(1, time / runtime->means[BEFORE]));
	return variance > 0 ? hypot(fmax(noise, 0), 2 * sqrt(variance)) : noise;
}

static void add_pair(struct matching *matching, const struct side_entry *before, const struct side_entry *after)
{
	struct comparison *comparison = matching->comparison;
	const struct side_entry *sides[SIDES] = {before, after};
	struct compared_entry entry = {.calls = {NAN, NAN}};
	for (int side = 0; side < SIDES; side++) {
		if (sides[side]) {
			entry.table = sides[side]->entry->table;
			entry.sides[side] = sides[side]->entry;
			entry.time.means[side] = sides[side]->time;
			entry.calls[side] = sides[side]->calls;
		}
	}
	entry.time.noise = noise_of(comparison, &entry, sides);
	steady_add(&matching->codes, &entry, before ? before->times : NULL, after ? after->times : NULL);
	g_array_append_val(comparison->entries, entry);
}

/* Any pair is better than none; one with the same calls, line or time is better still. */
static float likeness(const struct side_entry *a, const struct side_entry *b)
{
	return (float)(1 + 2 * (a->calls == b->calls) + 0.5 * (a->entry->line == b->entry->line) +
	               (fmin(a->time, b->time) + 1) / (fmax(a->time, b->time) + 1));
}

/* Pairs code of one name and file. An edit moves lines, and adds or removes some regions, but keeps their order. */
static void match_namesakes(struct matching *matching, struct side_entry *before, size_t rows, struct side_entry *after,
                            size_t columns)
{
	if (rows && columns) {
		qsort(before, rows, sizeof *before, by_lines);
		qsort(after, columns, sizeof *after, by_lines);
	}
	bool has_choice = rows != columns && rows * columns <= MOST_PAIRS;
	float *best = has_choice ? g_new0(float, (rows + 1) * (columns + 1)) : NULL;
#define BEST(row, column) best[(row) * (columns + 1) + (column)]
	for (size_t row = rows; best && row--;)
		for (size_t column = columns; column--;)
			BEST(row, column) = fmaxf(likeness(&before[row], &after[column]) + BEST(row + 1, column + 1),
			                          fmaxf(BEST(row + 1, column), BEST(row, column + 1)));
	for (size_t row = 0, column = 0; row < rows || column < columns;) {
		bool is_gone =
			row < rows && (column == columns || (best && BEST(row, column) == BEST(row + 1, column)));
		bool is_new = !is_gone && (row == rows || (best && BEST(row, column) == BEST(row, column + 1)));
		add_pair(matching, is_new ? NULL : &before[row], is_gone ? NULL : &after[column]);
		row += !is_new;
		column += !is_gone;
	}
#undef BEST
	g_free(best);
}

/* Links the entries of each identity. */
static struct map find_namesakes(struct compared_side *sides)
{
	struct map all = MAP_WITH(&trace_allocator, struct namesakes, SIZE_MAX);
	for (int side = 0; side < SIDES; side++) {
		MAP_EACH (struct side_entry, sum, &sides[side].entries) {
			struct namesakes *namesakes = map_get(&all, sum->key.major, 0);
			sum->twin = map_find(&sides[!side].entries, sum->key.major, sum->key.minor);
			namesakes->have_changed |= !sum->twin;
			sum->next = namesakes->firsts[side];
			namesakes->firsts[side] = sum;
		}
	}
	return all;
}

static void list_namesakes(const struct side_entry *first, GArray *list)
{
	for (g_array_set_size(list, 0); first; first = first->next)
		g_array_append_vals(list, first, 1);
}

static void match(struct comparison *comparison)
{
	struct matching matching = {comparison, {.runs = comparison->runs, comparison->runtime.means[BEFORE]}};
	struct compared_side sides[SIDES] = {{.runs = comparison->runs[BEFORE]}, {.runs = comparison->runs[AFTER]}};
	run_each(gather, sides, SIDES, run_at(comparison->runs[BEFORE], 0)->entries->len > MANY_ENTRIES);
	struct map all = find_namesakes(sides);
	g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(struct side_entry)), after = g_array_copy(before);
	MAP_EACH (const struct namesakes, namesakes, &all) {
		if (namesakes->have_changed) {
			list_namesakes(namesakes->firsts[BEFORE], before);
			list_namesakes(namesakes->firsts[AFTER], after);
			match_namesakes(&matching, (void *)before->data, before->len, (void *)after->data, after->len);
			continue;
		}
		for (const struct side_entry *sum = namesakes->firsts[BEFORE]; sum; sum = sum->next)
			add_pair(&matching, sum, sum->twin);
	}
	comparison->steady = steady_find(&matching.codes);
	map_clear(&all);
	for (int side = 0; side < SIDES; side++) {
		map_clear(&sides[side].entries);
		g_array_unref(sides[side].times);
	}
}

/* `offset` is that of the figure in a run. */
static struct compared_figure compare_figure(const struct comparison *comparison, size_t offset)
{
	struct compared_figure figure = {0};
	guint counts[SIDES] = {comparison->runs[BEFORE]->len, comparison->runs[AFTER]->len};
	double *all = g_new0(double, counts[BEFORE] + counts[AFTER]), *value = all;
	for (int side = 0; side < SIDES; side++) {
		for (guint i = 0; i < counts[side]; i++, value++) {
			*value = *(const double *)((const char *)run_at(comparison->runs[side], i) + offset);
			figure.means[side] += *value;
		}
		figure.means[side] /= counts[side];
	}
	figure.noise = spread_of_runs(all, counts[BEFORE], all + counts[BEFORE], counts[AFTER]);
	g_free(all);
	return figure;
}

/* Neighbouring iterations vary together, so stretches of them stand for runs. Loops of one length are compared stretch by
 * stretch, since a drift that both have is no noise. */
static double noise_of_iterations(const struct compared_run *before, const struct compared_run *after)
{
	struct moments sides[SIDES] = {0}, differences = {0};
	for (size_t i = 0; i < before->stretch_count; i++)
		moments_add(&sides[BEFORE], before->stretches[i] * (double)before->stretch_count);
	for (size_t i = 0; i < after->stretch_count; i++) {
		moments_add(&sides[AFTER], after->stretches[i] * (double)after->stretch_count);
		moments_add(&differences, (after->stretches[i] - before->stretches[i]) * (double)after->stretch_count);
	}
	return before->iterations == after->iterations ? spread_of_mean(differences)
	                                               : spread_of_difference(sides[BEFORE], sides[AFTER]);
}

/* How much longer the slowest stretch is than the quickest, as a share of that. */
static double worst_excess(const struct compared_run *run)
{
	double least = INFINITY, most = 0;
	for (size_t i = 0; i < run->stretch_count; i++) {
		least = fmin(least, run->stretches[i]);
		most = fmax(most, run->stretches[i]);
	}
	return most / least - 1;
}

static bool has_a_pace(const struct compared_run *run)
{
	return run->median <= 1.1 * run->decile;
}

/* Whatever else runs on a machine only adds time, and mostly to some iterations. Where these are alike, the quickest tenth
 * therefore tells the program's own change better than their mean does. So does a change that every stretch has. */
static void discount_disturbance(struct comparison *comparison, const struct compared_run *before,
                                 const struct compared_run *after)
{
	if (MIN(before->iterations, after->iterations) < RUN_LEAST_FOR_DECILE ||
	    MIN(before->decile, after->decile) <= 0 || !(has_a_pace(before) || has_a_pace(after)))
		return;
	double time = run_loop_time(before), sign = figure_change(&comparison->runtime) < 0 ? -1 : 1;
	double growth = after->decile * (double)after->iterations / (before->decile * (double)before->iterations) - 1;
	double in_all = before->iterations == after->iterations ? INFINITY : -INFINITY;
	for (size_t i = 0; i < RUN_STRETCHES; i++)
		in_all = fmin(in_all, sign * RUN_STRETCHES * (after->stretches[i] - before->stretches[i]));
	double loop_change = sign * (run_loop_time(after) - time);
	double disturbance = fmax(0, loop_change - fmax(sign * growth * time, in_all));

	/* The time outside the loop is measured once, and may be as disturbed as the worst stretch. */
	double outside = fmax(0, before->runtime - time) * fmax(worst_excess(before), worst_excess(after));
	disturbance += CLAMP(sign * figure_change(&comparison->runtime) - loop_change, 0, outside);

	/* The interval takes iterations as independent, but a machine's pace also wanders by a few percent. If that pace is
	 * unclear in either run, the stretches' own interval stands. */
	double error = time * hypot(before->decile_error / before->decile, after->decile_error / after->decile);
	double noise = disturbance + fmax(error, fmin(comparison->runtime.noise, 0.03 * time));
	comparison->runtime.noise =
		has_a_pace(before) && has_a_pace(after) ? noise : fmax(noise, comparison->runtime.noise);
	comparison->disturbance = sign * disturbance;
}

struct comparison comparison_make(const GArray *before, const GArray *after)
{
	struct comparison comparison = {{before, after},
	                                NOISE_FROM_RUNS,
	                                .entries = g_array_sized_new(FALSE, FALSE, sizeof(struct compared_entry),
	                                                             run_at(after, 0)->entries->len)};
	comparison.runtime = compare_figure(&comparison, offsetof(struct compared_run, runtime));
	if (before->len + after->len == 2) {
		comparison.runtime.noise = noise_of_iterations(run_at(before, 0), run_at(after, 0));
		comparison.noise_source = isnan(comparison.runtime.noise) ? NOISE_UNKNOWN : NOISE_FROM_ITERATIONS;
		discount_disturbance(&comparison, run_at(before, 0), run_at(after, 0));
	}
	for (size_t i = 0; i < RUN_EFFICIENCIES; i++) {
		comparison.efficiencies[i] =
			compare_figure(&comparison, offsetof(struct compared_run, efficiencies) + i * sizeof(double));
		if (comparison.noise_source == NOISE_FROM_ITERATIONS)
			comparison.efficiencies[i].noise = comparison.runtime.noise / comparison.runtime.means[BEFORE];
	}
	match(&comparison);
	return comparison;
}

/* A call in which others wait for a change is not its cause. Code must explain a third of the change. */
const struct compared_entry *comparison_main_cause(const struct comparison *comparison)
{
	double change = figure_change(&comparison->runtime), most = 1.0 / 3;
	const struct compared_entry *cause = NULL;
	for (guint i = 0; i < comparison->entries->len; i++) {
		const struct compared_entry *entry = &g_array_index(comparison->entries, struct compared_entry, i);
		if (entry->table <= RUN_DEVICES && !figure_is_noise(&entry->time) &&
		    figure_change(&entry->time) / change > most) {
			most = figure_change(&entry->time) / change;
			cause = entry;
		}
	}
	return cause;
}

double comparison_certain_rise(const struct comparison *comparison)
{
	const struct compared_figure *runtime = &comparison->runtime;
	const struct steady_change *steady = &comparison->steady;
	double of_means = figure_is_noise(runtime) ? 0 : figure_change(runtime) - fmax(comparison->disturbance, 0);
	double of_quickest = steady->quickest[AFTER] - steady->quickest[BEFORE],
	       rise = of_means / runtime->means[BEFORE];
	if (steady->has_quickest && comparison->noise_source == NOISE_FROM_RUNS)
		rise = fmin(rise, of_quickest / steady->quickest[BEFORE]);
	return fmax(rise, fmin(of_quickest, steady->own_code) / steady->quickest[BEFORE]);
}
