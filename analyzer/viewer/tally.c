/* A log is varints. It has groups of changes, each of which lies within one cell:
 *
 *     group  = (8 * count + 4 * begins + move)  [time or step]  count * change
 *     change = (2 * value)  time  |  (2 * value + 1)  signed time  signed slope
 *
 * A change adds its time to the cell. From the group's time on, `slope` more of the lane's rows have the value. */
#include "analyzer/viewer/tally.h"

#include "analyzer/read/append.h"
#include "base/varint.h"

/* A cell keeps its longest values: CELL_VALUES over all lanes, within these bounds for each. */
enum { CELL_VALUES = 4096, LEAST_CELL_VALUES = 12, MOST_CELL_VALUES = 256, MOST_VALUES = 1 << 17 };
enum { LANE_SLOTS = 64, LEAST_SLOTS = 1 << 11, MOST_SLOTS = 1 << 14, UNMERGED_BYTES = 4 << 20 };

/* A log that has at most one stray group in this many bytes is packed as it is. */
enum { BYTES_PER_STRAY = 512 };

/* How a group's time follows from the one before it. */
enum log_move { MOVE_NOT, MOVE_SAME_STEP, MOVE_NEW_STEP, MOVE_TO_TIME };

/* The type whose values have the first indexes. */
#define RESERVED_TYPE UINT32_MAX
#define NO_TIME UINT64_MAX

/* Its sums wrap around, so that they can be negative. */
struct tally_change {
	uint64_t time, slope;
	uint32_t value;
	uint32_t next; /* while a lane is merged: the index of its cell's next change, plus 1 */
};

struct tally_lane {
	struct bytes log;
	uint64_t time, step; /* of the last group; NO_TIME if that is not known */
	size_t merged_size;
	size_t stray_groups; /* that a merge would join to others, or shorten */

	/* The slots in use, for one even cell and one odd one. Both numbers have 1 added, and are 0 if there is none. */
	struct open_cell {
		uint16_t cell, first_slot;
	} open[2];
};

/* Sums one value's time in one cell before the log gets it. */
struct tally_slot {
	int64_t value;
	uint64_t time;
	uint32_t type;
	uint32_t index; /* of the value; it stays when the slot is freed */
	int32_t slope;
	uint16_t cell;      /* plus 1; 0 if the slot is free */
	uint16_t next : 15; /* the cell's next slot, plus 1 */
	bool begins : 1;
};

struct tally_cell {
	uint32_t first; /* the index of its first change, plus 1 */
	bool begins;
};

struct tally {
	struct time_grid *grid;
	struct map *values;
	struct tally_slot *slots;
	uint32_t slot_mask, lane_bits;
	struct lane_range range;
	bool has_data;
	bool has_other_grid; /* the logs hold cells that are not the present grid's */
	struct time_window grid_span;
	bool counts_zero; /* 0 is a state, but in any other view it is no value */

	struct time_window clip,
		recent; /* the second is the clipped time of the latest cell that an interval has ended in */
	uint32_t recent_cell;

	/* The lane that is being merged, and the cell whose changes have been summed by value. */
	struct tally_cell *cells;
	ARRAY(struct tally_change) changes, sums;
	ARRAY(uint32_t) places; /* each value's index in `sums`, if that sum is of the value */

	struct tally_lane lanes[];
};

static size_t grid_part(const struct time_grid *grid, uint64_t time)
{
	return (size_t)(int64_t)((double)(int64_t)(time - grid->edges[0]) * grid->scale);
}

void time_grid_prepare(struct time_grid *grid)
{
	grid->scale = grid->count / (double)(grid->edges[grid->count] - grid->edges[0]);
	for (uint32_t part = 0, cell = 0; part <= grid->count; part++) {
		while (cell + 1 < grid->count && grid_part(grid, grid->edges[cell + 1]) < part)
			cell++;
		grid->first_cells[part] = (uint16_t)cell;
	}
}

/* The time must lie within the grid. */
static inline uint32_t find_cell(const struct time_grid *grid, uint64_t time)
{
	uint32_t cell = grid->first_cells[grid_part(grid, time)];
	while (grid->edges[cell + 1] <= time)
		cell++;
	return cell;
}

struct map tally_values(void)
{
	struct map values = MAP_WITH(&trace_allocator, struct map_key, MOST_VALUES);
	for (uint64_t i = 0; i < TALLY_FIRST_VALUE; i++)
		map_add(&values, RESERVED_TYPE, i);
	return values;
}

struct tally *tally_new(struct time_grid *grid, struct map *values, struct lane_range lanes, enum view_kind kind)
{
	struct tally *tally = g_malloc0(sizeof *tally + lanes.count * sizeof *tally->lanes);
	uint32_t bits = g_bit_storage(lanes.count - 1),
		 slots = CLAMP((uint32_t)LANE_SLOTS << bits, LEAST_SLOTS, MOST_SLOTS);
	*tally = (struct tally){
		grid, values, g_new0(struct tally_slot, slots),   slots - 1,
		bits, lanes,  .counts_zero = kind == VIEW_STATES, .cells = g_new(struct tally_cell, GRID_MAX_CELLS)};
	tally_reset(tally);
	return tally;
}

void tally_reset(struct tally *tally)
{
	tally_settle(tally);
	for (struct tally_lane *lane = tally->lanes; lane < tally->lanes + tally->range.count; lane++) {
		lane->log.count = lane->merged_size = lane->stray_groups = 0;
		lane->time = NO_TIME;
	}
	tally->has_data = tally->has_other_grid = false;
}

void tally_free(struct tally *tally)
{
	for (uint32_t i = 0; i < tally->range.count; i++)
		g_free(tally->lanes[i].log.items);
	g_free(tally->slots);
	g_free(tally->cells);
	g_free(tally->changes.items);
	g_free(tally->sums.items);
	g_free(tally->places.items);
	g_free(tally);
}

static inline void put_group(struct tally_lane *lane, uint64_t time, bool begins, const struct tally_change *changes,
                             size_t count)
{
	ARRAY_RESERVE(&trace_allocator, lane->log, lane->log.count + (2 + 3 * count) * VARINT_ROOM);
	uint64_t step = time - lane->time;
	enum log_move move = lane->time == NO_TIME ? MOVE_TO_TIME
	                     : !step               ? MOVE_NOT
	                     : step == lane->step  ? MOVE_SAME_STEP
	                                           : MOVE_NEW_STEP;
	char *out = varint_put(lane->log.items + lane->log.count, count << 3 | (unsigned)begins << 2 | move);
	if (move == MOVE_TO_TIME)
		out = varint_put(out, time), lane->step = 0;
	else if (move == MOVE_NEW_STEP)
		out = varint_put(out, varint_fold(lane->step = step));
	lane->time = time;

	for (const struct tally_change *change = changes; change < changes + count; change++) {
		bool is_signed = change->slope || change->time > INT64_MAX;
		out = varint_put(out, 2 * change->value + is_signed);
		out = is_signed ? varint_put(varint_put(out, varint_fold(change->time)), varint_fold(change->slope))
		                : varint_put(out, change->time);
	}
	lane->log.count = (size_t)(out - lane->log.items);
}

/* Sorts a log's changes into the grid's cells. Of those before the grid, only the slopes count. */
static void sort_log(struct tally *tally, const struct bytes *log)
{
	const struct time_grid *grid = tally->grid;
	memset(tally->cells, 0, grid->count * sizeof *tally->cells);
	ARRAY_RESERVE(&trace_allocator, tally->changes, log->count / 2 + 1);
	ARRAY_RESERVE(&trace_allocator, tally->places, tally->values->count);
	for (; tally->places.count < tally->values->count; tally->places.count++)
		tally->places.items[tally->places.count] = 0;

	struct varints numbers = {log->items, log->items + log->count};
	struct tally_change *changes = tally->changes.items;
	uint32_t count = 0;
	for (uint64_t time = 0, step = 0; numbers.next < numbers.end;) {
		uint64_t head = varint_take(&numbers);
		if ((head & 3) == MOVE_NEW_STEP)
			step = varint_unfold(varint_take(&numbers));
		time = (head & 3) == MOVE_TO_TIME ? varint_take(&numbers) : (head & 3) == MOVE_NOT ? time : time + step;
		bool is_before = time < grid->edges[0], is_after = time >= grid->edges[grid->count];
		uint32_t index = is_before || is_after ? 0 : find_cell(grid, time);
		struct tally_cell *cell = &tally->cells[index];
		cell->begins |= (head & 4) && !is_before && !is_after;

		for (uint64_t left = head >> 3; left && numbers.next < numbers.end; left--) {
			uint64_t code = varint_take(&numbers), sum = varint_take(&numbers), slope = 0;
			if (code & 1) {
				slope = varint_unfold(varint_take(&numbers));
				sum = varint_unfold(sum) - slope * (time - grid->edges[index]);
			}
			if (is_after || (is_before && !slope) || code / 2 >= tally->places.count)
				continue;
			changes[count] =
				(struct tally_change){is_before ? 0 : sum, slope, (uint32_t)(code / 2), cell->first};
			cell->first = ++count;
		}
	}
}

static inline void add_to_sums(struct tally *tally, const struct tally_change *change)
{
	uint32_t *place = &tally->places.items[change->value];
	if (*place < tally->sums.count && tally->sums.items[*place].value == change->value) {
		tally->sums.items[*place].time += change->time;
		tally->sums.items[*place].slope += change->slope;
	} else {
		*place = (uint32_t)tally->sums.count;
		*ARRAY_APPEND(tally->sums) = *change;
	}
}

/* A change with a slope, or one that takes time away, belongs with changes in other cells, and ranks above all. */
static uint64_t rank_of(const struct tally_change *change)
{
	return change->slope ? UINT64_MAX : change->value == TALLY_OTHERS ? 0 : change->time;
}

static int compare_ranks(const void *a, const void *b)
{
	return (rank_of(a) < rank_of(b)) - (rank_of(a) > rank_of(b));
}

/* Adds a cell's changes to the sums, and lumps the shortest values together if there are too many. */
static inline void sum_cell(struct tally *tally, uint32_t cell)
{
	for (uint32_t next = tally->cells[cell].first; next; next = tally->changes.items[next - 1].next)
		add_to_sums(tally, &tally->changes.items[next - 1]);
	if (G_LIKELY(tally->sums.count <= LEAST_CELL_VALUES))
		return;
	size_t most = CLAMP(CELL_VALUES / tally->range.count, LEAST_CELL_VALUES, MOST_CELL_VALUES);
	if (tally->sums.count <= most)
		return;

	struct tally_change *sums = tally->sums.items, others = {.value = TALLY_OTHERS};
	qsort(sums, tally->sums.count, sizeof *sums, compare_ranks);
	while (tally->sums.count >= most && rank_of(&sums[tally->sums.count - 1]) <= INT64_MAX)
		others.time += sums[--tally->sums.count].time;
	for (uint32_t i = 0; i < tally->sums.count; i++)
		tally->places.items[sums[i].value] = i;
	add_to_sums(tally, &others);
}

/* Leaves one group for each cell. */
static void merge_lane(struct tally *tally, struct tally_lane *lane)
{
	sort_log(tally, &lane->log);
	lane->log.count = 0;
	lane->time = NO_TIME;
	for (uint32_t cell = 0; cell < tally->grid->count; cell++) {
		if (!tally->cells[cell].first)
			continue;
		tally->sums.count = 0;
		sum_cell(tally, cell);
		put_group(lane, tally->grid->edges[cell], tally->cells[cell].begins, tally->sums.items,
		          tally->sums.count);
	}
	lane->merged_size = lane->log.count;
	lane->stray_groups = 0;
}

static inline uint32_t index_value(struct tally *tally, uint32_t type, int64_t value)
{
	struct map_key *key = map_get(tally->values, type, (uint64_t)value);
	return key ? (uint32_t)(key - (struct map_key *)tally->values->items) : TALLY_OTHERS;
}

static void log_changes(struct tally *tally, struct tally_lane *lane, uint32_t cell, bool begins,
                        const struct tally_change *changes, size_t count)
{
	uint64_t time = tally->grid->edges[cell];
	lane->stray_groups += lane->time != NO_TIME && time <= lane->time;
	put_group(lane, time, begins, changes, count);
	if (G_UNLIKELY((lane->log.count - lane->merged_size) * tally->range.count > UNMERGED_BYTES) &&
	    lane->log.count > 3 * lane->merged_size)
		merge_lane(tally, lane);
}

static inline void take_change(struct tally_change *change, const struct tally_slot *slot)
{
	change->time = slot->time;
	change->slope = (uint64_t)(int64_t)slot->slope;
	change->value = slot->index;
}

/* Frees the cell's slots, and logs them in as few groups as it can. */
static void close_cell(struct tally *tally, struct tally_lane *lane, struct open_cell *open)
{
	while (open->first_slot) {
		struct tally_change changes[LEAST_CELL_VALUES];
		size_t count = 0;
		bool begins = false;
		for (; open->first_slot && count < LEAST_CELL_VALUES; count++) {
			struct tally_slot *slot = &tally->slots[open->first_slot - 1];
			take_change(&changes[count], slot);
			begins |= slot->begins;
			slot->cell = 0;
			open->first_slot = slot->next;
		}
		log_changes(tally, lane, open->cell - 1U, begins, changes, count);
	}
}

void tally_settle(struct tally *tally)
{
	for (struct tally_lane *lane = tally->lanes; tally->has_data && lane < tally->lanes + tally->range.count;
	     lane++) {
		bool later = lane->open[1].cell > lane->open[0].cell;
		close_cell(tally, lane, &lane->open[!later]);
		close_cell(tally, lane, &lane->open[later]);
	}
}

void tally_clip(struct tally *tally, struct time_window clip)
{
	struct time_window span = {tally->grid->edges[0], tally->grid->edges[tally->grid->count]};
	tally->has_other_grid |=
		tally->has_data && (span.from != tally->grid_span.from || span.to != tally->grid_span.to);
	tally->grid_span = span;
	tally->clip = clip;
	tally->recent = (struct time_window){0};
}

static __attribute__((noinline)) void fill_slot(struct tally *tally, struct tally_slot *slot, struct tally_lane *lane,
                                                uint32_t cell, const struct view_interval *interval)
{
	struct open_cell *open = &lane->open[cell & 1];
	if (open->cell != cell + 1) {
		close_cell(tally, lane, open);
		open->cell = (uint16_t)(cell + 1);
	}
	if (slot->cell) { /* another value of this cell has it */
		struct tally_change change;
		take_change(&change, slot);
		log_changes(tally, lane, cell, slot->begins, &change, 1);
	} else {
		slot->next = open->first_slot % (2U * MOST_SLOTS);
		open->first_slot = (uint16_t)(slot - tally->slots + 1);
	}
	if (slot->index == TALLY_OTHERS || slot->value != interval->value || slot->type != interval->type)
		slot->index = index_value(tally, interval->type, interval->value);
	*slot = (struct tally_slot){interval->value, .type = interval->type, slot->index, .cell = open->cell,
	                            slot->next};
	tally->has_data = true;
}

/* Consecutive values have different slots. So have neighbouring cells, since an interval often begins in the cell before. */
static inline struct tally_slot *slot_for(const struct tally *tally, uint32_t lane, uint32_t cell,
                                          const struct view_interval *interval)
{
	uint32_t key = 2 * ((uint32_t)interval->value + 5 * interval->type) + (cell & 1);
	return &tally->slots[(key << tally->lane_bits | lane) & tally->slot_mask];
}

static inline bool slot_holds(const struct tally_slot *slot, uint32_t cell, const struct view_interval *interval)
{
	return slot->cell == cell + 1 && slot->value == interval->value && slot->type == interval->type;
}

static inline struct tally_slot *find_slot(struct tally *tally, uint32_t lane, uint32_t cell,
                                           const struct view_interval *interval)
{
	struct tally_slot *slot = slot_for(tally, lane, cell, interval);
	if (!slot_holds(slot, cell, interval))
		fill_slot(tally, slot, &tally->lanes[lane], cell, interval);
	return slot;
}

static inline void add_to_slot(struct tally_slot *slot, const struct view_interval *interval, uint32_t rows)
{
	slot->time += rows * (interval->end - interval->begin);
	slot->begins |= interval->is_first;
}

static __attribute__((noinline)) void add_to_new_slot(struct tally *tally, uint32_t lane,
                                                      const struct view_interval *interval, uint32_t rows)
{
	add_to_slot(find_slot(tally, lane, tally->recent_cell, interval), interval, rows);
}

static __attribute__((noinline)) void add_across_cells(struct tally *tally, uint32_t lane,
                                                       const struct view_interval *interval, uint32_t rows)
{
	const uint64_t *edges = tally->grid->edges;
	uint64_t from = MAX(interval->begin, tally->clip.from), to = MIN(interval->end, tally->clip.to);
	bool begins = interval->is_first && interval->begin == from;
	if (from >= to + begins || from >= tally->clip.to)
		return;
	uint32_t first = find_cell(tally->grid, from);
	if (to > tally->recent.to || to <= tally->recent.from) {
		uint32_t cell = tally->recent_cell = to > from ? find_cell(tally->grid, to - 1) : first;
		tally->recent =
			(struct time_window){MAX(edges[cell], tally->clip.from), MIN(edges[cell + 1], tally->clip.to)};
	}

	uint32_t last = MAX(first, tally->recent_cell);
	int32_t slope = last > first + 1 ? (int32_t)rows : 0;
	struct tally_slot *slot = find_slot(tally, lane, first, interval);
	slot->time += rows * ((slope ? edges[first] : MIN(to, edges[first + 1])) - from);
	slot->slope += slope;
	slot->begins |= begins;
	if (last > first) {
		slot = find_slot(tally, lane, last, interval);
		slot->time += rows * (to - edges[last]);
		slot->slope -= slope;
	}
}

static inline void add(struct tally *tally, const struct view_interval *interval, uint32_t rows)
{
	uint32_t lane = lane_of_row(tally->range, interval->row);
	if (!(interval->value || tally->counts_zero) || lane >= tally->range.count)
		return;
	struct tally_slot *slot = slot_for(tally, lane, tally->recent_cell, interval);
	if (interval->begin < tally->recent.from || interval->end >= tally->recent.to)
		add_across_cells(tally, lane, interval, rows);
	else if (G_LIKELY(slot_holds(slot, tally->recent_cell, interval)))
		add_to_slot(slot, interval, rows);
	else
		add_to_new_slot(tally, lane, interval, rows);
}

void tally_add(void *tally, const struct view_interval *interval)
{
	add(tally, interval, 1);
}

void tally_add_rows(struct tally *tally, const struct view_interval *interval, uint32_t rows)
{
	add(tally, interval, rows);
}

/* The part of a reading's amount that lies before a time. Differences of it add up in any grid. */
static uint64_t amount_before(const struct view_interval *reading, uint64_t time)
{
	uint64_t amount = reading->value < 0 ? 0 - (uint64_t)reading->value : (uint64_t)reading->value;
	double part = (double)amount * (double)(time - reading->begin) / (double)(reading->end - reading->begin);
	return time == reading->end ? amount : MIN(amount, (uint64_t)part);
}

void tally_add_reading(struct tally *tally, const struct view_interval *reading, uint32_t rows)
{
	uint64_t from = MAX(reading->begin, tally->clip.from), to = MIN(reading->end, tally->clip.to);
	uint32_t lane = lane_of_row(tally->range, reading->row);
	if (from >= to || lane >= tally->range.count)
		return;
	struct view_interval part = {reading->begin, reading->end,  TALLY_COUNTED,
	                             reading->row,   RESERVED_TYPE, .is_first = true};
	add(tally, &part, rows);
	part.value = reading->value < 0 ? TALLY_DECREASE : TALLY_INCREASE;
	uint64_t before = amount_before(reading, from);
	for (uint32_t cell = find_cell(tally->grid, from); reading->value && tally->grid->edges[cell] < to; cell++) {
		uint64_t after = amount_before(reading, MIN(to, tally->grid->edges[cell + 1]));
		find_slot(tally, lane, cell, &part)->time += after - before;
		before = after;
	}
}

void tally_pack(struct tally *tally, struct bytes *packed)
{
	tally_settle(tally);
	for (struct tally_lane *lane = tally->lanes; tally->has_data && lane < tally->lanes + tally->range.count;
	     lane++) {
		if (tally->has_other_grid || lane->stray_groups * BYTES_PER_STRAY > lane->log.count)
			merge_lane(tally, lane);
		varint_append(&trace_allocator, packed, lane->log.count);
		bytes_append(&trace_allocator, packed, lane->log.items, lane->log.count);
	}
}

void tally_add_packed(struct tally *tally, GBytes *packed, struct lane_range lanes)
{
	const char *data = g_bytes_get_data(packed, NULL);
	struct varints numbers = {data, data + g_bytes_get_size(packed)};
	for (uint32_t i = lanes.first; numbers.next < numbers.end; i++) {
		uint32_t index = lane_of_row(tally->range, i << lanes.shift);
		uint64_t size = varint_take(&numbers);
		size = MIN(size, (size_t)(numbers.end - numbers.next));
		if (index < tally->range.count) {
			struct tally_lane *lane = &tally->lanes[index];
			bytes_append(&trace_allocator, &lane->log, numbers.next, size);
			lane->time = NO_TIME;
			lane->merged_size += size;
			tally->has_data = tally->has_other_grid = true;
		}
		numbers.next += size;
	}
}

void tally_read(struct tally *tally, uint32_t lane, tally_visitor *visit, void *context)
{
	const struct time_grid *grid = tally->grid;
	sort_log(tally, &tally->lanes[lane].log);
	ARRAY(struct tally_time) times = {0};
	tally->sums.count = 0;
	for (uint32_t cell = 0, end; cell < grid->count; cell = end) {
		for (end = cell + 1; !tally->cells[cell].first && end < grid->count && !tally->cells[end].first;)
			end++;
		sum_cell(tally, cell);

		/* The slopes stay in the sums for the next cell. */
		size_t kept = times.count = 0;
		ARRAY_RESERVE(&trace_allocator, times, tally->sums.count + 1);
		ARRAY_EACH (sum, tally->sums) {
			uint64_t time = sum->time + sum->slope * (grid->edges[end] - grid->edges[cell]);
			times.items[times.count] = (struct tally_time){sum->value, time};
			times.count += time > 0;
			if (sum->slope) {
				tally->places.items[sum->value] = (uint32_t)kept;
				tally->sums.items[kept++] = (struct tally_change){0, sum->slope, .value = sum->value};
			}
		}
		tally->sums.count = kept;
		visit(context, end - cell, tally->cells[cell].begins, times.items, times.count);
	}
	g_free(times.items);
	g_clear_pointer(&tally->lanes[lane].log.items, g_free);
	tally->lanes[lane] = (struct tally_lane){.time = NO_TIME};
}
