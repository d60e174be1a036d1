#include "analyzer/analyses/loops/loops.h"

#include <math.h>
#include <stdlib.h>

#include "analyzer/model/pass.h"
#include "base/median.h"
#include "tools-common/both.h"

enum { MOST_SAMPLES = 2000, MOST_PHASES = 6 };

struct iteration_sample {
	struct iteration_calls calls;
	double time;
	uint64_t entries;
};

struct hash_count {
	struct map_key hash;
	uint64_t count;
};

/* Counts the hash, and returns whether it is now the commonest. */
static bool vote(struct map *votes, uint64_t hash, uint64_t *most)
{
	uint64_t count = ++((struct hash_count *)map_get(votes, hash, 0))->count;
	if (count <= *most)
		return false;
	*most = count;
	return true;
}

/* `times` are in the order of the run. */
static void describe_times(struct loop *loop, double *times, size_t count)
{
	size_t quarter = count / 4;
	double early = quarter >= 2 ? median_of(times, quarter) : 0,
	       late = quarter >= 2 ? median_of(times + count - quarter, quarter) : 0;
	double spread = quarter >= 2 ? times[quarter * 3 / 4] - times[quarter / 4] + times[count - 1 - quarter / 4] -
	                                       times[count - 1 - quarter * 3 / 4]
	                             : 0;
	if (early > 0 && fabs(late - early) > MAX(2 * spread / sqrt((double)quarter), early / 50))
		loop->drift = late / early - 1;
	loop->median = median_of(times, count);
	size_t tenth = count / 10, ranks = (size_t)(0.6 * sqrt((double)count));
	loop->decile = times[tenth];
	loop->decile_error = (times[tenth + ranks] - times[tenth - MIN(tenth, ranks)]) / 2;
	loop->lower_quartile = times[count / 4];
	loop->upper_quartile = times[count - 1 - count / 4];
	for (size_t i = 0; i < count; i++)
		loop->mean += times[i] / (double)count;
}

/* Sorts the amounts. A microsecond is too little to tell anything. */
static bool is_even_work(double *amounts, size_t count)
{
	qsort(amounts, count, sizeof *amounts, compare_doubles);
	return amounts[count - 1 - count / 4] <= 4 * amounts[count / 4] + 1000;
}

/* `usual` of the samples have the loop's calls. */
static void describe(struct loop *loop, const GArray *samples, size_t usual)
{
	double *times = g_new0(double, 3 * usual + 1), *works = times + usual, *entries = works + usual;
	for (size_t i = 0, kept = 0; i < samples->len; i++) {
		const struct iteration_sample *sample = &g_array_index(samples, struct iteration_sample, i);
		if (sample->calls.set == loop->calls.set) {
			times[kept] = sample->time;
			works[kept] = sample->calls.work;
			entries[kept++] = (double)sample->entries;
		} else {
			loop->odd_calls += (double)sample->calls.count / (double)(samples->len - usual);
		}
	}
	describe_times(loop, times, usual);
	loop->has_even_work = is_even_work(works, usual);
	loop->usual_entries = (uint64_t)median_of(entries, usual);
	g_free(times);
}

/* The iterations are sampled by a hash, since every nth one might be a checkpoint. */
static struct loop try_marker(const struct sequence *sequence, const struct marker *marker)
{
	struct loop loop = {.marker = *marker, .runs = 1};
	g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(struct iteration_sample));
	g_autoptr(IterationWalk) walk = iteration_walk_new(sequence, marker);
	struct map sets = MAP_WITH(&trace_allocator, struct hash_count, SIZE_MAX), orders = sets;
	uint64_t usual = 0, ordered = 0,
		 most = marker->repeat.count ?: sequence_symbol(sequence, marker->symbol)->count,
		 chance = UINT64_MAX / (most / MOST_SAMPLES + 1);
	for (const struct iteration *iteration = &walk->iteration; iteration_next(walk);) {
		loop.span = (struct time_window){loop.iterations++ ? loop.span.from : iteration->time.from,
		                                 iteration->time.to};
		uint64_t entries = iteration->end - iteration->begin;
		loop.entries += entries;
		loop.most_entries = MAX(loop.most_entries, entries);
		if (iteration->number > 2 && hash_word(0, iteration->number) > chance)
			continue;
		struct iteration_sample sample = {iteration_calls(walk),
		                                  (double)(iteration->time.to - iteration->time.from), entries};
		g_array_append_val(samples, sample);
		loop.calls = vote(&sets, sample.calls.set, &usual) ? sample.calls : loop.calls;
		vote(&orders, sample.calls.order, &ordered);
	}
	map_clear(&sets);
	map_clear(&orders);

	describe(&loop, samples, usual);
	loop.usual_share = (double)usual / samples->len;
	loop.ordered_share = (double)ordered / samples->len;
	loop.time = loop.span.to - loop.span.from;
	return loop;
}

/* Iterations may make varying numbers of calls, if they are equally long or several symbols come once in each. A refined
 * marker has some order by its making, so it must have more. In a random sequence, up to half have the same order. */
static bool is_regular(const struct loop *loop)
{
	if (loop->iterations >= 5 && loop->usual_share >= 0.8 && loop->upper_quartile <= 1.25 * loop->lower_quartile)
		return true;
	if (loop->marker.followed_by.set)
		return loop->ordered_share >= 0.75;
	return loop->ordered_share > 0.6 || (loop->marker.companions && loop->usual_share >= 0.4);
}

static uint64_t shared_time(const struct loop *a, const struct loop *b)
{
	uint64_t from = MAX(a->span.from, b->span.from), to = MIN(a->span.to, b->span.to);
	return to > from ? to - from : 0;
}

static bool lies_within(const struct loop *inner, const struct loop *outer)
{
	return shared_time(inner, outer) * 2 > inner->span.to - inner->span.from;
}

static bool are_near(uint64_t a, uint64_t b)
{
	return a * 3 > b * 2 && b * 3 > a * 2;
}

static bool are_same_loop(const struct loop *a, const struct loop *b)
{
	return (lies_within(a, b) || lies_within(b, a)) && are_near(a->iterations, b->iterations);
}

/* A call of a loop may also be made before it, or be left out of its first iteration. The count that most symbols give
 * is the loop's. */
static uint64_t support_of(const struct loop *loop, const GArray *all)
{
	uint64_t support = 0;
	for (const struct loop *other = (struct loop *)all->data; other < (struct loop *)all->data + all->len; other++)
		if (other->iterations == loop->iterations && are_same_loop(loop, other))
			support += marker_is_refined(&other->marker) ? 0 : 1 + other->marker.companions;
	return support;
}

static int best_marker_first(const void *first, const void *second, void *all)
{
	const struct loop *a = first, *b = second;
	uint64_t supports[] = {support_of(a, all), support_of(b, all)};
	if (supports[0] != supports[1])
		return supports[0] < supports[1] ? 1 : -1;
	if (a->usual_share != b->usual_share)
		return a->usual_share < b->usual_share ? 1 : -1;
	if (a->iterations != b->iterations)
		return a->iterations < b->iterations ? 1 : -1;
	return (a->marker.companions < b->marker.companions) - (a->marker.companions > b->marker.companions);
}

static bool has_even_quartiles(const struct loop *loop)
{
	return loop->upper_quartile <= 4 * loop->lower_quartile;
}

static bool is_even(const struct loop *loop)
{
	return has_even_quartiles(loop) && loop->mean <= 2 * loop->median;
}

static bool fills_its_span(const struct loop *loop)
{
	return 4 * loop->mean * (double)loop->iterations >= (double)(loop->span.to - loop->span.from);
}

/* A loop of 100 steps with a checkpoint at every tenth has the same calls as a loop of 10 around one of 10. It is the
 * first if the steps are alike and have much of the time, and an odd one adds no more calls than a step has. */
static bool has_the_steps(const struct loop *inner, const struct loop *outer)
{
	return inner->usual_share >= 0.79 && inner->odd_calls <= 2 * (double)MAX(inner->calls.count, 1) &&
	       (marker_is_refined(&outer->marker) ? is_even(inner) && inner->has_even_work
	                                          : has_even_quartiles(inner)) &&
	       lies_within(outer, inner) && fills_its_span(inner);
}

static void nest(GArray *loops)
{
	struct loop *first = (struct loop *)loops->data, *end = first + loops->len;
	for (struct loop *inner = first; inner < end; inner++) {
		inner->is_inner = !fills_its_span(inner);
		for (const struct loop *outer = first; outer < end; outer++)
			inner->is_inner |= outer->iterations < inner->iterations && lies_within(inner, outer) &&
			                   !has_the_steps(inner, outer);
		if (inner->is_inner)
			inner->time = MIN(inner->time, (uint64_t)(inner->mean * (double)inner->iterations));
	}
	for (const struct loop *inner = first; inner < end; inner++) {
		for (struct loop *outer = first; outer < end; outer++) {
			if (outer->iterations >= inner->iterations || !lies_within(inner, outer))
				continue;
			outer->is_rhythm |= !inner->is_inner;
			outer->time = inner->is_inner ? outer->time : MIN(outer->time, inner->time);
		}
	}
	for (struct loop *inner = first; inner < end; inner++)
		for (const struct loop *outer = first; outer < end; outer++)
			if (inner->is_inner && outer->iterations < inner->iterations && lies_within(inner, outer) &&
			    !has_the_steps(inner, outer))
				inner->time = MIN(inner->time, outer->time);
}

static int longest_first(const void *first, const void *second)
{
	const struct loop *a = first, *b = second;
	if (a->time != b->time)
		return a->time < b->time ? 1 : -1;
	return 2 * (a->is_inner - b->is_inner) + a->is_rhythm - b->is_rhythm;
}

struct marker_trials {
	const struct sequence *sequence;
	const struct marker *markers;
	struct loop *loops; /* with no iterations where a marker gives no regular loop */
};

static void try_regular(void *context, unsigned index)
{
	const struct marker_trials *trials = context;
	struct loop loop = try_marker(trials->sequence, &trials->markers[index]);
	if (!is_regular(&loop))
		return;
	/* Several call sites that come once each outweigh the sizes of messages. */
	struct marker marker = loop.marker;
	if (!marker.companions)
		marker_join_cycle(trials->sequence, &marker);
	trials->loops[index] = marker.skipped ? try_marker(trials->sequence, &marker) : loop;
}

static GArray *find_distinct(const struct sequence *sequence)
{
	g_autoptr(GArray) markers = markers_propose(sequence);
	g_autoptr(GArray) all = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct loop)), markers->len);
	run_each(try_regular,
	         &(struct marker_trials){sequence, (struct marker *)markers->data, (struct loop *)all->data},
	         markers->len, sequence_is_long(sequence));
	for (guint i = all->len; i--;)
		if (!g_array_index(all, struct loop, i).iterations)
			g_array_remove_index(all, i);
	GArray *distinct = g_array_copy(all);
	g_array_sort_with_data(distinct, best_marker_first, all);
	for (guint kept = 0; kept < distinct->len; kept++)
		for (guint i = distinct->len; --i > kept;)
			if (are_same_loop(&g_array_index(distinct, struct loop, kept),
			                  &g_array_index(distinct, struct loop, i)))
				g_array_remove_index(distinct, i);
	return distinct;
}

/* No call need come once in a step: a multigrid cycle makes one exchange many times, with messages of other sizes. A "loop"
 * that has all those steps in one iteration, and little else, is only the phases of the program. */
static void add_exact_loop(const struct sequence *sequence, GArray *loops)
{
	uint64_t length = repeat_find_length(sequence);
	bool is_known = !length;
	for (guint i = 0; i < loops->len; i++)
		is_known |= are_near(g_array_index(loops, struct loop, i).usual_entries, length);
	if (is_known)
		return;

	struct repeat longest = {0};
	g_autofree struct repeat_walk *walk = repeat_walk_new(sequence, length);
	while (repeat_next(walk))
		longest = walk->repeat.count > longest.count ? walk->repeat : longest;
	if (2 * longest.count * length < sequence->count)
		return;
	struct marker marker = marker_of_repeat(sequence, longest);
	struct loop exact = try_marker(sequence, &marker);
	for (guint i = loops->len; i--;) {
		const struct loop *other = &g_array_index(loops, struct loop, i);
		if (other->most_entries >= exact.entries && other->iterations <= MOST_PHASES &&
		    4 * exact.time > other->time)
			g_array_remove_index(loops, i);
	}
	g_array_append_val(loops, exact);
}

/* A loop must have a fiftieth of the run's time, and a tenth of the longest loop's. An inner one must also be even, and a
 * rhythm have a call of its own. */
struct loops loops_find_in(const struct sequence *sequence)
{
	struct loops loops = {.sequence = sequence};
	g_autoptr(GArray) found = find_distinct(sequence);
	add_exact_loop(sequence, found);
	nest(found);
	g_array_sort(found, longest_first);
	struct time_window span = trace_span(sequence->trace);
	uint64_t least = (span.to - span.from - MIN(span.to - span.from, sequence->start_up)) / 50;
	for (guint i = 0; i < found->len && loops.count < LOOPS_MOST; i++) {
		const struct loop *loop = &g_array_index(found, struct loop, i);
		if (loop->time > MAX(least, loops.items->time / 10) && (!loop->is_inner || is_even(loop)) &&
		    !(loop->is_rhythm && marker_is_refined(&loop->marker)))
			loops.items[loops.count++] = *loop;
	}
	return loops;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

/* A solver that is called several times makes the same calls as one loop with odd iterations. It shows by three or more equal
 * runs of identical iterations, which have most of the loop's, while all other runs are much shorter. And what lies between
 * them breaks their rhythm, which a checkpoint does not. */
static void separate_runs(const struct sequence *sequence, struct loop *loop)
{
	if (loop->marker.repeat.count)
		return;
	g_autofree struct repeat_walk *repeats = repeat_walk_new(sequence, loop->usual_entries);
	g_autoptr(IterationWalk) walk = iteration_walk_new(sequence, &loop->marker);
	struct repeat last = {0};
	uint64_t runs = 0, rhythm = 0, start = 0, next_count = 0;
	for (const struct repeat *run = &repeats->repeat; repeat_next(repeats);) {
		uint64_t inside = run->first + run->length * 3 / 2;
		const struct iteration *iteration = &walk->iteration;
		while (iteration->end <= inside && iteration_next(walk))
			;
		if (inside < iteration->begin || inside >= iteration->end ||
		    iteration->end - iteration->begin != run->length)
			continue;
		if (run->count != last.count)
			next_count = MAX(next_count, MIN(run->count, last.count));
		if (run->count < last.count)
			continue;
		runs = run->count == last.count ? runs + 1 : 1;
		rhythm = runs > 1 ? common_divisor(rhythm, iteration->number - start) : 0;
		start = iteration->number;
		last = *run;
	}
	if (runs < 3 || 3 * runs * last.count < 2 * loop->iterations || 2 * next_count >= last.count ||
	    rhythm >= last.count)
		return;
	struct marker marker = marker_of_repeat(sequence, last);
	*loop = try_marker(sequence, &marker);
	loop->runs = runs;
}

struct loop_search loops_attach(struct model *model)
{
	const struct trace *trace = model->trace;
	return (struct loop_search){
		{sequence_attach(model, 0),
	         trace->task_count > 1 ? sequence_attach(model, trace->tasks[trace->task_count - 1].first_row) : NULL}};
}

struct loops loops_find(struct loop_search search)
{
	struct loops loops = loops_find_in(search.sequences[0]);
	if (!loops.count && search.sequences[1])
		loops = loops_find_in(search.sequences[1]);
	if (loops.count)
		separate_runs(loops.sequence, loops.items);
	return loops;
}

/* The model need not see the other rows. */
static void replay_searched_rows(void *context, const struct trace_record *records, size_t count)
{
	struct model *model = context;
	uint32_t last_row = model->trace->tasks[model->trace->task_count - 1].first_row;
	for (size_t begin = 0, end; begin < count; begin = end + 1) {
		for (end = begin; end < count && (records[end].row == 0 || records[end].row == last_row);)
			end++;
		if (end > begin)
			model_replay(model, records + begin, end - begin);
	}
}

struct loops loops_read(struct trace *trace, struct model **model)
{
	struct loop_search search;
	do {
		g_clear_pointer(model, model_free);
		search = loops_attach(*model = model_new(trace));
	} while (!pass_read(trace, replay_searched_rows, *model));
	model_finish(*model);
	return loops_find(search);
}

struct time_window loops_window(const struct loops *loops, const struct loop *loop, uint64_t first, uint64_t last)
{
	struct time_window window = loop->span;
	g_autoptr(IterationWalk) walk = iteration_walk_new(loops->sequence, &loop->marker);
	while (walk->iteration.number < last && iteration_next(walk))
		window = (struct time_window){walk->iteration.number == first ? walk->iteration.time.from : window.from,
		                              walk->iteration.time.to};
	return window;
}
