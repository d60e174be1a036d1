#include "analyzer/analyses/loops/marker.h"

#include <math.h>

#include "tools-common/both.h"

enum { MOST_PLAIN = 24, MOST_REFINED = 16, MOST_WARM_UPS = 6, SEGMENTS_TO_TRY = 2048, MANY_ITERATIONS = 100 };
enum { LONGEST_CYCLE = 4, LEAST_CYCLES = 5, CYCLE_SAMPLES = 256 };

/* A set of symbols has this bit, so that it is never 0, and one of the others for each symbol. */
#define EMPTY_SET (UINT64_C(1) << 63)

/* The symbol's last six bits, unless they name that one. */
static inline uint64_t bit_of(uint32_t symbol)
{
	return UINT64_C(1) << MIN(symbol % 64, 62);
}

enum { TOKENS_AT_ONCE = 16 };

/* The compiler compares them side by side. */
static inline bool has_symbol(const uint32_t *tokens, uint32_t symbol)
{
	uint32_t found = 0;
#pragma GCC unroll 1
	for (int i = 0; i < TOKENS_AT_ONCE; i++)
		found |= -(uint32_t)(token_symbol(tokens[i]) == symbol);
	return found;
}

/* The next entry of the symbol from `position` on, or the sequence's count. */
static uint64_t find_symbol(struct sequence_reader *reader, uint32_t symbol, uint64_t position)
{
	if (position > sequence_symbol(reader->sequence, symbol)->last)
		return reader->sequence->count;
	for (;;) {
		const uint32_t *end, *first = sequence_from(reader, position, &end), *token = first;
		while (end - token >= TOKENS_AT_ONCE && !has_symbol(token, symbol))
			token += TOKENS_AT_ONCE;
		for (; token < end; token++)
			if (token_symbol(*token) == symbol)
				return position + (uint64_t)(token - first);
		position += (uint64_t)(end - first);
	}
}

/* The lowest symbol that has not come by `position`. They are numbered as they first come, and NO_SYMBOL is above all. */
static uint32_t first_unknown(const struct sequence *sequence, uint64_t position)
{
	MAP_EACH (const struct sequence_symbol, symbol, &sequence->symbols)
		if (symbol->count && symbol->first > position)
			return (uint32_t)(symbol - sequence_symbol(sequence, 0));
	return NO_SYMBOL;
}

/* What follows an entry of the symbol, up to its next entry. After its last, up to a symbol that has not come before.
 * It also stops once the set has more than `allowed`. */
static inline struct continuation read_continuation(struct sequence_reader *reader, uint32_t symbol, uint64_t position,
                                                    uint64_t allowed)
{
	struct continuation continuation = {EMPTY_SET, 1};
	bool is_last = position == sequence_symbol(reader->sequence, symbol)->last;
	uint32_t unknown = is_last ? first_unknown(reader->sequence, position) : NO_SYMBOL;
	for (;;)
		for (const uint32_t *end, *token = sequence_from(reader, position + continuation.length, &end);
		     token < end; token++, continuation.length++) {
			uint32_t next = token_symbol(*token);
			if (next == symbol || next >= unknown || continuation.set & ~allowed)
				return continuation;
			continuation.set |= bit_of(next);
		}
}

static uint64_t find_marker(struct sequence_reader *reader, const struct marker *marker, uint64_t position)
{
	const struct repeat *repeat = &marker->repeat;
	if (repeat->count) {
		uint64_t passed = (MAX(position, repeat->first) - repeat->first + repeat->length - 1) / repeat->length;
		return passed < repeat->count ? repeat->first + passed * repeat->length : reader->sequence->count;
	}
	const struct continuation *wanted = &marker->followed_by;
	while ((position = find_symbol(reader, marker->symbol, position)) < reader->sequence->count && wanted->set) {
		struct continuation found = read_continuation(reader, marker->symbol, position, wanted->set);
		if (found.set == wanted->set && (!wanted->length || found.length == wanted->length))
			break;
		position += found.length;
	}
	return position;
}

/* Benchmarks run a step or two before their loop, and then reset their data or meet at a barrier. So an early stretch
 * between two markers ends a warm-up if it has a barrier, or a call of the set-up's, that the loop never makes again. */
static uint64_t skip_warm_up(struct sequence_reader *reader, const struct marker *marker)
{
	const struct sequence *sequence = reader->sequence;
	const struct sequence_symbol *own = sequence_symbol(sequence, marker->symbol);
	uint64_t first = find_marker(reader, marker, 0), position = first, suspects = 0;
	uint64_t *ends = g_new0(uint64_t, sequence->symbols.count);
	for (uint64_t step = 0; step < MIN(MOST_WARM_UPS, own->count / 3) && position < sequence->count; step++) {
		for (uint64_t end = find_marker(reader, marker, position + 1); position < end; position++) {
			uint32_t index = sequence_symbol_at(reader, position);
			const struct sequence_symbol *symbol = sequence_symbol(sequence, index);
			bool is_barrier = symbol->type == TYPE_MPI_COLLECTIVE && symbol->value == MPI_VALUE_BARRIER;
			if (symbol->type && (is_barrier || symbol->first < first)) {
				suspects += !ends[index];
				ends[index] = end;
			}
		}
	}
	for (; suspects && position < own->last; position++) {
		uint32_t index = sequence_symbol_at(reader, position);
		suspects -= ends[index] != 0;
		ends[index] = 0;
	}
	for (size_t index = 0; suspects && index < sequence->symbols.count; index++)
		first = MAX(first, ends[index]);
	g_free(ends);
	return first;
}

static double dissimilarity(double time, double usual)
{
	return fabs(log((time + 1) / (usual + 1)));
}

/* An iteration starts with the calls that come before the first marker as they do before the second. */
static bool find_start(const struct sequence *sequence, struct marker *marker)
{
	struct iteration_walk *walk = iteration_walk_new(sequence, marker);
	marker->first = skip_warm_up(&walk->reader, marker);
	uint64_t second = find_marker(&walk->ahead, marker, marker->first + 1);
	while (second < sequence->count && marker->lead < marker->first && marker->lead + 1 < second - marker->first &&
	       sequence_symbol_at(&walk->reader, marker->first - marker->lead - 1) ==
	               sequence_symbol_at(&walk->ahead, second - marker->lead - 1))
		marker->lead++;
	iteration_walk_free(walk);
	return second < sequence->count;
}

/* The work between two iterations' calls belongs to the side on which the loop as a whole has such work. False if the
 * iterations are too few. */
static bool place_work(const struct sequence *sequence, struct marker *marker)
{
	g_autoptr(IterationWalk) walk = iteration_walk_new(sequence, marker);
	double work = 0, before = sequence_at(&walk->reader, marker->first - marker->lead).work, after = 0;
	while (iteration_next(walk)) {
		work += after;
		after = sequence_at(&walk->reader, walk->iteration.end).work;
	}
	if (walk->iteration.number < LEAST_ITERATIONS)
		return false;
	marker->work = (float)(work / (double)(walk->iteration.number - 1));
	marker->starts_with_work = dissimilarity(before, marker->work) < dissimilarity(after, marker->work);
	return true;
}

/* The share of the amounts that are within a factor of two of the one at that distance before them. */
static double share_alike(const double *amounts, size_t count, size_t distance)
{
	size_t alike = 0;
	for (size_t i = distance; i < count; i++)
		alike += amounts[i] <= 2 * amounts[i - distance] && amounts[i - distance] <= 2 * amounts[i];
	return (double)alike / (double)(count - distance);
}

void marker_join_cycle(const struct sequence *sequence, struct marker *marker)
{
	double bytes[CYCLE_SAMPLES];
	size_t count = 0;
	g_autoptr(IterationWalk) walk = iteration_walk_new(sequence, marker);
	while (count < CYCLE_SAMPLES && iteration_next(walk))
		bytes[count++] = iteration_calls(walk).bytes;
	for (uint32_t length = 2; length <= LONGEST_CYCLE && count >= LEAST_CYCLES * length; length++) {
		if (share_alike(bytes, count, 1) < 0.6 && share_alike(bytes, count, length) > 0.9) {
			marker->skipped = length - 1;
			place_work(sequence, marker);
			return;
		}
	}
}

struct marker marker_of_repeat(const struct sequence *sequence, struct repeat repeat)
{
	struct sequence_reader *reader = g_new0(struct sequence_reader, 1);
	reader->sequence = sequence;
	struct marker marker = {sequence_symbol_at(reader, repeat.first), .repeat = repeat, .first = repeat.first};
	g_free(reader);
	place_work(sequence, &marker);
	return marker;
}

struct symbol_class {
	struct map_key count;
	uint32_t index; /* of the latest marker with that count */
};

/* Symbols that come equally often, and in turn, mark the same loop. The first stands for them. */
static GArray *group_symbols(const struct sequence *sequence)
{
	GArray *markers = g_array_new(FALSE, FALSE, sizeof(struct marker));
	struct map classes = MAP_WITH(&trace_allocator, struct symbol_class, SIZE_MAX);
	for (uint32_t index = 0; index < sequence->symbols.count; index++) {
		const struct sequence_symbol *symbol = sequence_symbol(sequence, index);
		if (symbol->count < LEAST_ITERATIONS)
			continue;
		struct symbol_class *class = map_find(&classes, symbol->count, !symbol->type);
		struct marker *marker = class ? &g_array_index(markers, struct marker, class->index) : NULL;
		const struct sequence_symbol *leader = marker ? sequence_symbol(sequence, marker->symbol) : NULL;
		if (leader && symbol->first < leader->second && symbol->last > leader->last) {
			marker->companions += symbol->type != 0;
		} else {
			((struct symbol_class *)map_get(&classes, symbol->count, !symbol->type))->index = markers->len;
			g_array_append_val(markers, ((struct marker){.symbol = index}));
		}
	}
	map_clear(&classes);
	return markers;
}

/* Those that span more of the run come first, by factors of two, and then the rarer. */
static int compare_markers(const void *first, const void *second, void *sequence)
{
	const struct sequence_symbol *a = sequence_symbol(sequence, ((const struct marker *)first)->symbol),
				     *b = sequence_symbol(sequence, ((const struct marker *)second)->symbol);
	uint64_t whole = trace_span(((const struct sequence *)sequence)->trace).to;
	int order = (int)g_bit_storage(whole / (a->seen.to - a->seen.from + 1)) -
	            (int)g_bit_storage(whole / (b->seen.to - b->seen.from + 1));
	return order ? order : (a->count > b->count) - (a->count < b->count);
}

/* The key is the set and the length, which may be 0. */
struct continuation_count {
	struct map_key key;
	uint64_t count;
};

/* Whether a plain marker comes about as often, over the same time. With many iterations, that is no chance. */
static bool has_plain_equal(const struct sequence *sequence, const GArray *markers, uint32_t symbol, double count)
{
	struct time_window seen = sequence_symbol(sequence, symbol)->seen;
	for (guint i = 0; count >= MANY_ITERATIONS && i < markers->len; i++) {
		const struct marker *marker = &g_array_index(markers, struct marker, i);
		const struct sequence_symbol *plain = sequence_symbol(sequence, marker->symbol);
		uint64_t slack = (seen.to - seen.from) / 20;
		if (!marker_is_refined(marker) && fabs((double)plain->count - count) < 0.02 * count &&
		    plain->seen.from <= seen.from + slack && plain->seen.to + slack >= seen.to)
			return true;
	}
	return false;
}

/* Adds markers for the two commonest, unless one is the rule. One that a set or a symbol alone tells as well is left out. */
static void add_commonest(const struct sequence *sequence, const struct map *kinds, const struct map *sets,
                          uint64_t tried, uint32_t symbol, GArray *markers)
{
	struct continuation_count best[2] = {0};
	MAP_EACH (const struct continuation_count, kind, kinds) {
		if (kind->count > best[0].count) {
			best[1] = best[0];
			best[0] = *kind;
		} else if (kind->count > best[1].count) {
			best[1] = *kind;
		}
	}
	for (size_t i = best[0].count * 3 > tried * 2; i < 2 && best[i].count >= LEAST_ITERATIONS; i++) {
		const struct continuation_count *set = map_find(sets, best[i].key.major, 0);
		double count = (double)best[i].count / (double)tried * (double)sequence_symbol(sequence, symbol)->count;
		if ((kinds == sets || best[i].count * 4 < set->count * 3) &&
		    !has_plain_equal(sequence, markers, symbol, count))
			g_array_append_val(markers, ((struct marker){symbol, .followed_by = {best[i].key.major,
			                                                                     best[i].key.minor}}));
	}
}

/* A step may call the same function twice, so that no symbol comes once in it. What follows a symbol then tells its
 * entries apart. */
static void refine(struct sequence_reader *reader, uint32_t symbol, GArray *markers)
{
	const struct sequence_symbol *own = sequence_symbol(reader->sequence, symbol);
	struct map sets = MAP_WITH(&trace_allocator, struct continuation_count, SIZE_MAX), lengths = sets;
	uint64_t tried = 0, start = own->count > SEGMENTS_TO_TRY ? own->first / 2 + own->last / 2 : own->first;
	for (uint64_t position = find_symbol(reader, symbol, start); position < own->last && tried < SEGMENTS_TO_TRY;
	     tried++) {
		struct continuation found = read_continuation(reader, symbol, position, UINT64_MAX);
		((struct continuation_count *)map_get(&sets, found.set, 0))->count++;
		((struct continuation_count *)map_get(&lengths, found.set, found.length))->count++;
		position += found.length;
	}
	add_commonest(reader->sequence, &sets, &sets, tried, symbol, markers);
	add_commonest(reader->sequence, &lengths, &sets, tried, symbol, markers);
	map_clear(&sets);
	map_clear(&lengths);
}

struct marker_list {
	const struct sequence *sequence;
	struct marker *markers;
};

static void complete_marker(void *context, unsigned index)
{
	const struct marker_list *list = context;
	struct marker *marker = &list->markers[index];
	if (!find_start(list->sequence, marker) || !place_work(list->sequence, marker))
		marker->symbol = NO_SYMBOL;
}

GArray *markers_propose(const struct sequence *sequence)
{
	GArray *markers = group_symbols(sequence);
	g_array_sort_with_data(markers, compare_markers, (void *)sequence);
	guint plain = MIN(markers->len, MOST_PLAIN);
	g_array_set_size(markers, plain);

	struct sequence_reader *reader = g_new0(struct sequence_reader, 1);
	reader->sequence = sequence;
	for (guint i = 0; i < plain && markers->len < plain + MOST_REFINED; i++)
		refine(reader, g_array_index(markers, struct marker, i).symbol, markers);
	g_free(reader);
	run_each(complete_marker, &(struct marker_list){sequence, (struct marker *)markers->data}, markers->len,
	         sequence_is_long(sequence));
	for (guint i = markers->len; i--;)
		if (g_array_index(markers, struct marker, i).symbol == NO_SYMBOL)
			g_array_remove_index(markers, i);
	return markers;
}

struct iteration_walk *iteration_walk_new(const struct sequence *sequence, const struct marker *marker)
{
	struct iteration_walk *walk = g_new0(struct iteration_walk, 1);
	walk->marker = marker;
	walk->ahead.sequence = walk->reader.sequence = sequence;
	walk->shortest = UINT64_MAX;
	return walk;
}

void iteration_walk_free(struct iteration_walk *walk)
{
	g_free(walk->summaries);
	g_free(walk);
}

/* The last iteration goes on while it makes the calls of the others. */
static uint64_t find_last_end(struct iteration_walk *walk, uint64_t begin)
{
	const struct sequence *sequence = walk->reader.sequence;
	if (walk->marker->repeat.count)
		return MIN(begin + walk->marker->repeat.length, sequence->count);
	uint64_t end = walk->position + 1;
	for (; end < sequence->count && end - begin < walk->longest; end++) {
		const struct sequence_symbol *symbol =
			sequence_symbol(sequence, sequence_symbol_at(&walk->reader, end));
		if (symbol->first > walk->position ||
		    (symbol->first < walk->marker->first && symbol->count < walk->iteration.number / 2))
			break;
	}
	return end;
}

/* The time of the boundary before a position. At the loop's ends, only the usual amount of work belongs to the loop. */
static uint64_t boundary(struct iteration_walk *walk, uint64_t position, bool is_first, bool is_last)
{
	struct sequence_entry entry = sequence_at(&walk->reader, position);
	float usual = MIN(entry.work, walk->marker->work);
	float earlier =
		walk->marker->starts_with_work ? (is_first ? usual : entry.work) : (is_last ? entry.work - usual : 0);
	return entry.time - MIN(entry.time, (uint64_t)earlier);
}

bool iteration_next(struct iteration_walk *walk)
{
	const struct marker *marker = walk->marker;
	struct iteration *iteration = &walk->iteration;
	if (iteration->is_last)
		return false;
	if (!iteration->number) {
		walk->position = marker->first;
		iteration->end = marker->first - marker->lead;
		iteration->time.to = boundary(walk, iteration->end, true, false);
	}
	uint64_t begin = iteration->end, next = find_marker(&walk->ahead, marker, walk->position + 1);
	for (uint32_t i = 0; i < marker->skipped && next < walk->reader.sequence->count; i++)
		next = find_marker(&walk->ahead, marker, next + 1);
	/* What follows a symbol's last entry is cut short, so it may look like a marker though it comes far too early. */
	if (marker->followed_by.set && iteration->number && (next - walk->position) * 2 < walk->shortest &&
	    next == sequence_symbol(walk->reader.sequence, marker->symbol)->last)
		next = walk->reader.sequence->count;
	iteration->is_last = next == walk->reader.sequence->count;
	uint64_t end = iteration->is_last ? find_last_end(walk, begin) : MAX(next - marker->lead, walk->position + 1);
	/* Less than half of an iteration is the loop's clean-up, or the end of a run that was killed. */
	if (iteration->is_last && (end - begin) * 2 < walk->shortest)
		return false;
	walk->position = next;
	walk->shortest = MIN(walk->shortest, end - begin);
	walk->longest = MAX(walk->longest, end - begin);
	uint64_t until = MAX(iteration->time.to, boundary(walk, end, false, iteration->is_last));
	*iteration =
		(struct iteration){iteration->number + 1, begin, end, {iteration->time.to, until}, iteration->is_last};
	return true;
}

/* What iteration_calls needs of a symbol. */
struct symbol_summary {
	uint64_t hash;    /* 0 for a send */
	uint64_t hashing; /* the last that met it */
	bool counts;
};

static struct symbol_summary *summarise_symbols(const struct sequence *sequence)
{
	struct symbol_summary *summaries = g_new(struct symbol_summary, sequence->symbols.count);
	for (uint32_t index = 0; index < sequence->symbols.count; index++) {
		uint32_t type = sequence_symbol(sequence, index)->type;
		summaries[index] = (struct symbol_summary){type ? hash_word(0, index + 1) : 0, 0,
		                                           type != TYPE_MPI_IO && type != TYPE_IO_CALL};
	}
	return summaries;
}

struct iteration_calls iteration_calls(struct iteration_walk *walk)
{
	struct iteration_calls calls = {0};
	struct symbol_summary *summaries = walk->summaries =
		walk->summaries ?: summarise_symbols(walk->reader.sequence);
	const struct symbol_summary *previous = NULL;
	uint64_t hashing = ++walk->hashings;
	for (uint64_t position = walk->iteration.begin, left; (left = walk->iteration.end - position);) {
		const struct sequence_page *page = sequence_page_of(&walk->reader, position);
		size_t i = position % SEQUENCE_PAGE_ENTRIES, end = MIN(i + left, SEQUENCE_PAGE_ENTRIES);
		for (position += end - i; i < end; i++) {
			struct symbol_summary *symbol = &summaries[token_symbol(page->tokens[i])];
			calls.work += page->works[i];
			if (!symbol->hash) {
				calls.bytes += token_bytes(page->tokens[i]);
				continue;
			}
			calls.count += symbol->counts;
			if (symbol == previous)
				continue;
			previous = symbol;
			calls.order = calls.order * 0x9e3779b97f4a7c15 + symbol->hash;
			calls.set += symbol->hashing != hashing ? symbol->hash : 0;
			symbol->hashing = hashing;
		}
	}
	return calls;
}

bool iteration_had(const struct iteration_walk *walk, uint32_t symbol)
{
	return walk->summaries[symbol].hashing == walk->hashings;
}
