/* A wait's causes are known when it ends, so one forward pass is enough: a row's history lists them in the wait's place. */
#include "analyzer/analyses/graph/causes.h"

enum {
	MAX_CAUSES = 1 << 17, /* beyond so many, a place's charges on further rows go to row 0 */
	MOST_REMEMBERED = 1 << 19,
	SHORTEST_HISTORY = 32,
	LONGEST_HISTORY = 512,
	SHARES_KEPT = 3,      /* a wait is remembered by its largest causes */
	BRIEF_WAIT_NS = 1000, /* a shorter wait is charged to the last thing that the late row did */
	PAIR_SLOTS = 1 << 16,
	IS_WAIT = 1 << 30,
};

/* Some time, which lies anywhere between `from` and `to`. */
struct past_time {
	uint64_t from, to;
	float time;
	uint32_t what; /* a place, or IS_WAIT plus the index of a cause */
};

struct row_history {
	uint64_t now;
	uint64_t met[2][2];     /* when the row left its last two collectives [0] and its last two barriers [1] */
	uint32_t count, merged; /* the first items are sums, and in no order */
	struct past_time *items;
};

/* The end of the last wait of one row for another, if no other pair has taken the slot since. */
struct pair_meeting {
	uint64_t rows, time;
};

struct cause_share {
	uint32_t what;
	double time;
};

struct cause_walk {
	const struct graph *graph;
	struct causes found;
	struct row_history *rows;
	uint32_t capacity;
	struct pair_meeting *pairs;
	double *excess; /* by place; all zeros between two waits */
	ARRAY(struct cause_share) shares;
	struct map sums; /* the keys of the items that a history is being summed into, in their order */

	/* The wait that is being read. */
	uint64_t blocked;
	uint32_t late_row;
	enum wait_kind kind;
	unsigned meets; /* one bit for each row of `met` */
};

/* Makes room: forgets what lies before the row's last two collectives, and sums up the older half of the rest. */
static void shorten(struct cause_walk *walk, struct row_history *row)
{
	uint32_t half = walk->capacity / 2, kept = 0;
	map_remove_all(&walk->sums);
	for (const struct past_time *item = row->items; item < row->items + half; item++) {
		if (item->to <= row->met[0][1])
			continue;
		const struct map_key *key = map_get(&walk->sums, item->what, item->to > row->met[0][0]);
		if (!key)
			continue;
		struct past_time *sum = row->items + (key - (const struct map_key *)walk->sums.items);
		if (sum < row->items + kept)
			*sum = (struct past_time){MIN(sum->from, item->from), MAX(sum->to, item->to),
			                          sum->time + item->time, sum->what};
		else
			row->items[kept++] = *item;
	}
	memmove(row->items + kept, row->items + half, half * sizeof *row->items);
	row->merged = kept;
	row->count = kept + half;
}

static inline void remember(struct cause_walk *walk, struct row_history *row, uint32_t what, uint64_t length,
                            double time)
{
	if (G_UNLIKELY(row->count == walk->capacity))
		shorten(walk, row);
	row->items[row->count++] = (struct past_time){row->now, row->now + length, (float)time, what};
}

static struct cause *cause_at(const struct cause_walk *walk, uint32_t what)
{
	return (struct cause *)walk->found.causes.items + (what - IS_WAIT);
}

/* When the two rows last met before `time`: in a collective or barrier, or when one of them waited for the other. */
static uint64_t last_meeting(struct cause_walk *walk, uint32_t waiter, uint64_t time)
{
	uint32_t late = walk->late_row;
	bool are_threads = walk->graph->trace->rows[waiter].task == walk->graph->trace->rows[late].task;
	const uint64_t *met = walk->rows[late].met[are_threads];
	uint64_t since = MIN(walk->rows[waiter].met[are_threads][0], met[met[0] > time]);

	uint64_t rows = (uint64_t)MIN(waiter, late) << 32 | MAX(waiter, late);
	struct pair_meeting *pair = &walk->pairs[hash_pair(rows, 0) % PAIR_SLOTS];
	if (pair->rows == rows)
		since = MAX(since, pair->time);
	*pair = (struct pair_meeting){rows, time};
	return MIN(since, walk->rows[waiter].now);
}

/* Adds the late row's times to `excess` and lists them in `shares`, or takes the waiter's away. Returns the row's waits. */
static double weigh(struct cause_walk *walk, const struct row_history *row, uint64_t from, uint64_t to, bool is_late)
{
	double waits = 0;
	for (uint32_t i = row->count; i--;) {
		const struct past_time *item = &row->items[i];
		if (item->to <= from)
			i = MIN(i, row->merged);
		uint64_t begin = MAX(item->from, from), end = MIN(item->to, to);
		if (begin >= end)
			continue;
		double time = item->time * (double)(end - begin) / (double)(item->to - item->from);
		bool is_wait = item->what >= IS_WAIT;
		if (is_late && (is_wait || walk->excess[item->what] == 0))
			*GRAPH_ADD(&trace_allocator, walk->shares) = (struct cause_share){item->what, time};
		if (is_wait)
			waits += time;
		else if (is_late || walk->excess[item->what] != 0)
			walk->excess[item->what] += is_late ? time : -time;
	}
	return waits;
}

/* Fills `shares` with how much longer the late row spent in each place and in each wait. Returns their sum. */
static double compare(struct cause_walk *walk, uint32_t waiter, uint64_t from, uint64_t to)
{
	double late_waits = weigh(walk, &walk->rows[walk->late_row], from, to, true);
	double own_waits = weigh(walk, &walk->rows[waiter], from, to, false), sum = 0;
	ARRAY_EACH (share, walk->shares) {
		if (share->what >= IS_WAIT) {
			share->time *= late_waits > own_waits ? 1 - own_waits / late_waits : 0;
		} else {
			share->time = MAX(walk->excess[share->what], 0);
			walk->excess[share->what] = 0;
		}
		sum += share->time;
	}
	return sum;
}

static uint32_t last_activity(const struct row_history *row, uint64_t time)
{
	for (uint32_t i = row->count; i--;)
		if (row->items[i].from < time)
			return row->items[i].what;
	return 0;
}

/* Returns IS_WAIT plus the index of the cause. */
static uint32_t charge_place(struct cause_walk *walk, uint32_t place, double time, uint32_t waiter, uint32_t seen_in)
{
	struct map *causes = &walk->found.causes;
	uint32_t row = walk->late_row;
	uint64_t key = (uint64_t)place * WAIT_KINDS + walk->kind, from = walk->rows[waiter].now;
	struct cause *cause = map_find(causes, key, row);
	if (!cause)
		cause = map_get(causes, key, row = causes->count < MAX_CAUSES ? row : 0);
	if (time > cause->worst)
		*cause = (struct cause){cause->key, place,  row,     walk->kind, cause->time,
		                        time,       waiter, seen_in, from,       from + walk->blocked};
	return IS_WAIT + (uint32_t)(cause - cause_at(walk, IS_WAIT));
}

static void keep_largest(struct cause_share largest[SHARES_KEPT], struct cause_share share)
{
	struct cause_share *least = largest;
	for (struct cause_share *kept = largest; kept < largest + SHARES_KEPT; kept++) {
		if (kept->what == share.what) {
			kept->time += share.time;
			return;
		}
		least = kept->time < least->time ? kept : least;
	}
	if (share.time > least->time)
		*least = share;
}

static void charge_wait(struct cause_walk *walk, uint32_t waiter, uint32_t seen_in)
{
	struct row_history *row = &walk->rows[waiter];
	uint64_t end = row->now + walk->blocked, since = last_meeting(walk, waiter, end);
	walk->shares.count = 0;
	double sum = walk->blocked < BRIEF_WAIT_NS ? 0 : compare(walk, waiter, since, end), kept = 0;
	if (sum <= 0) {
		walk->shares.count = 0;
		*GRAPH_ADD(&trace_allocator, walk->shares) =
			(struct cause_share){last_activity(&walk->rows[walk->late_row], end), sum = 1};
	}

	struct cause_share largest[SHARES_KEPT] = {{0}};
	ARRAY_EACH (share, walk->shares) {
		if (share->time <= 0)
			continue;
		double time = share->time / sum * (double)walk->blocked;
		uint32_t what =
			share->what >= IS_WAIT ? share->what : charge_place(walk, share->what, time, waiter, seen_in);
		cause_at(walk, what)->time += time;
		keep_largest(largest, (struct cause_share){what, time});
	}
	for (int i = 0; i < SHARES_KEPT; i++)
		kept += largest[i].time;
	for (int i = 0; i < SHARES_KEPT && largest[i].time > 0; i++)
		remember(walk, row, largest[i].what, walk->blocked, largest[i].time / kept * (double)walk->blocked);
	walk->found.waits[seen_in][walk->kind] += walk->blocked;
	row->now = end;
	walk->blocked = 0;
}

static inline void take_time(struct cause_walk *walk, uint32_t index, uint64_t op)
{
	struct row_history *row = &walk->rows[index];
	uint32_t place = op_subject(op);
	if (op_kind(op) == OP_WAIT && walk->blocked)
		charge_wait(walk, index, place);
	if (op_amount(op))
		remember(walk, row, place, op_amount(op), (double)(int64_t)op_amount(op));
	row->now += op_amount(op);
	if (op_kind(op) == OP_WORK)
		return;
	for (int i = 0; i < 2; i++)
		if (walk->meets >> i & 1) {
			row->met[i][1] = row->met[i][0];
			row->met[i][0] = row->now;
		}
	walk->meets = 0;
}

struct causes causes_find(const struct graph *graph)
{
	static const unsigned meetings[WAIT_KINDS] = {[WAIT_COLLECTIVE] = 1, [WAIT_FORK] = 2, [WAIT_BARRIER] = 2};
	uint32_t count = graph->trace->row_count, row = 0;
	uint32_t capacity = CLAMP(MOST_REMEMBERED / count, SHORTEST_HISTORY, LONGEST_HISTORY) & ~1U;
	struct row_history *rows = g_new(struct row_history, count);
	struct past_time *items = g_new(struct past_time, (size_t)count * capacity);
	struct pair_meeting *pairs = g_new0(struct pair_meeting, PAIR_SLOTS);
	double *excess = g_new0(double, graph->places.count);
	struct op_page page[1];
	struct cause_walk walk = {graph, .rows = rows, capacity, pairs, excess};
	walk.sums = MAP_WITH(&trace_allocator, struct map_key, capacity / 4);
	walk.found = (struct causes){MAP_WITH(&trace_allocator, struct cause, SIZE_MAX),
	                             g_malloc0_n(graph->places.count, sizeof *walk.found.waits)};
	for (uint32_t i = 0; i < count; i++)
		rows[i] = (struct row_history){graph->span.from, .items = items + (size_t)i * capacity};

	for (uint64_t number = 0; ops_read(&graph->ops, number, page); number++) {
		for (const uint64_t *op = page->begin, *end = page->end; op < end; op++) {
			enum op_kind kind = op_kind(*op);
			if (kind == OP_ROW) {
				row ^= op_subject(*op);
			} else if (kind == OP_WORK || kind == OP_WAIT) {
				take_time(&walk, row, *op);
			} else if (kind == OP_EDGE && op_edge_flags(*op) & OP_REAL) {
				walk.meets |= meetings[op_wait_kind(*op)];
			} else if (kind == OP_BLOCKED) {
				walk.blocked += op_blocked_time(*op);
				walk.late_row = op_subject(*op);
				walk.kind = op_wait_kind(*op);
			}
		}
	}
	g_free(rows);
	g_free(items);
	g_free(pairs);
	g_free(excess);
	g_free(walk.shares.items);
	map_clear(&walk.sums);
	return walk.found;
}

void causes_clear(struct causes *causes)
{
	map_clear(&causes->causes);
	g_free(causes->waits);
}
