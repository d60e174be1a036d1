#include "analyzer/report/track.h"

#include "base/map.h"
#include "base/varint.h"

enum { MAX_NAMES = 16384, MAX_NUMBERS = 2000 };

/* A bin is BIN_TICKS long, and keeps the values that fill most of it. A binned piece takes at most PIECE_BYTES. */
enum { MAX_BINS = 2048, BIN_TICKS = 32, FEW_LANES = 128, BIN_CANDIDATES = 8, PIECE_BYTES = 3, EXACT_PIECE_BYTES = 7 };

/* Indexes in a track's values. A counter's amounts, and values beyond the limit, are OTHER_VALUES. */
enum { NOTHING, OTHER_VALUES, FIRST_VALUE };

struct track_piece {
	uint64_t length;
	uint32_t value;
};

/* A row of a track, in both forms. page/types.d.ts describes their bytes. */
struct track_lane {
	struct bytes exact, binned;
	struct track_piece whole_bins; /* consecutive bins of one value, not yet written */
	uint64_t bin_end;
	uint32_t bin, candidate_count, intervals;
	struct track_piece candidates[BIN_CANDIDATES];

	/* A counter's readings since its last binned piece. */
	uint64_t sum_begin, end, counted;
	double sum;
};

struct track {
	const struct trace *trace;
	const struct kept_rows *rows;
	char name[32];
	enum view_kind kind;
	bool nests, has_values;
	struct time_window span;
	uint64_t bin_length, intervals[MAX_BINS + 1];
	uint32_t bin_pieces;
	size_t most_bytes, exact_bytes;
	struct map values; /* of keys alone: type and value */
	struct track_lane lanes[];
};

static void put_piece(struct bytes *bytes, struct track_piece piece)
{
	if (piece.length) {
		varint_append(&trace_allocator, bytes, piece.length);
		varint_append(&trace_allocator, bytes, piece.value);
	}
}

static void put_whole_bins(struct track_lane *lane, uint32_t value, uint64_t bins)
{
	if (value != lane->whole_bins.value || !bins) {
		put_piece(&lane->binned, lane->whole_bins);
		lane->whole_bins = (struct track_piece){0, value};
	}
	lane->whole_bins.length += bins * BIN_TICKS;
}

static int compare_lengths(const void *a, const void *b)
{
	const struct track_piece *first = a, *second = b;
	return (first->length < second->length) - (first->length > second->length);
}

static void close_bin(struct track *track, struct track_lane *lane)
{
	struct track_piece *pieces = lane->candidates;
	uint32_t count = MIN(lane->candidate_count, track->bin_pieces);
	qsort(pieces, lane->candidate_count, sizeof *pieces, compare_lengths);
	uint64_t total = 0, sum = 0, ticks = 0;
	for (uint32_t i = 0; i < count; i++)
		total += pieces[i].length;

	for (uint32_t i = 0; i < count && ticks < BIN_TICKS; i++) {
		sum += pieces[i].length;
		uint64_t length = (sum * BIN_TICKS + total / 2) / total - ticks;
		put_whole_bins(lane, pieces[i].value, length == BIN_TICKS);
		if (length < BIN_TICKS)
			put_piece(&lane->binned, (struct track_piece){length, pieces[i].value});
		ticks += length;
	}
	track->intervals[lane->bin++] += lane->intervals;
	lane->bin_end += track->bin_length;
	lane->candidate_count = lane->intervals = 0;
}

/* In a full bin, a new value replaces the one with the least time, and inherits that time. */
static inline void add_to_bin(struct track_lane *lane, uint32_t value, uint64_t length)
{
	uint32_t place = 0;
	while (place < lane->candidate_count && lane->candidates[place].value != value)
		place++;
	if (place == BIN_CANDIDATES) {
		place = 0;
		for (uint32_t i = 1; i < BIN_CANDIDATES; i++)
			place = lane->candidates[i].length < lane->candidates[place].length ? i : place;
	} else if (place == lane->candidate_count) {
		lane->candidates[lane->candidate_count++].length = 0;
	}
	lane->candidates[place].value = value;
	lane->candidates[place].length += length;
	lane->intervals++;
}

static void put_exact(struct bytes *bytes, uint64_t length, uint32_t index, bool is_first, int64_t value)
{
	ARRAY_RESERVE(&trace_allocator, *bytes, bytes->count + 3 * (size_t)VARINT_ROOM);
	char *end = varint_put(varint_put(bytes->items + bytes->count, length), 2 * index + is_first);
	if (index == OTHER_VALUES)
		end = varint_put(end, value < 0 ? ~(2 * (uint64_t)value) : 2 * (uint64_t)value);
	bytes->count = (size_t)(end - bytes->items);
}

static inline void add_exact(struct track *track, struct track_lane *lane, const struct view_interval *interval,
                             uint64_t length, uint32_t index)
{
	size_t before = lane->exact.count;
	if (track->exact_bytes > track->most_bytes)
		return;
	put_exact(&lane->exact, length, index, interval->is_first, interval->value);
	if (track->nests)
		varint_append(&trace_allocator, &lane->exact, interval->depth);
	track->exact_bytes += lane->exact.count - before;
}

static uint32_t index_value(struct track *track, const struct view_interval *interval)
{
	if (!interval->value && track->kind != VIEW_STATES)
		return NOTHING;
	track->has_values = true;
	struct map_key *value = map_get(&track->values, interval->type, (uint64_t)interval->value);
	return value ? FIRST_VALUE + (uint32_t)(value - (struct map_key *)track->values.items) : OTHER_VALUES;
}

static void add_interval(void *context, const struct view_interval *interval)
{
	struct track *track = context;
	uint64_t begin = interval->begin, end = MIN(interval->end, track->span.to);
	if (begin > end || track->rows->of_row[interval->row] == NO_LANE)
		return;
	struct track_lane *lane = &track->lanes[track->rows->of_row[interval->row]];
	uint32_t value = index_value(track, interval);
	add_exact(track, lane, interval, end - begin, value);

	if (G_UNLIKELY(end >= lane->bin_end)) {
		add_to_bin(lane, value, lane->bin_end - begin);
		uint64_t bins = (end - lane->bin_end) / track->bin_length;
		close_bin(track, lane);
		put_whole_bins(lane, value, bins);
		lane->bin += (uint32_t)bins;
		lane->bin_end += bins * track->bin_length;
		begin = lane->bin_end - track->bin_length;
	}
	if (end > begin)
		add_to_bin(lane, value, end - begin);
}

/* Short times in which the counter did not run get the rate of the rest. */
static void close_sum(struct track_lane *lane)
{
	uint64_t length = lane->end - lane->sum_begin;
	double amount = lane->counted ? lane->sum * (double)length / (double)lane->counted : 0;
	if (length)
		put_exact(&lane->binned, length, lane->counted ? OTHER_VALUES : NOTHING, true,
		          (int64_t)CLAMP(amount, -0x1p62, 0x1p62));
	lane->sum_begin = lane->end;
	lane->sum = 0;
	lane->counted = 0;
}

static void add_reading(void *context, const struct view_interval *reading)
{
	struct track *track = context;
	if (reading->end > track->span.to || track->rows->of_row[reading->row] == NO_LANE)
		return;
	struct track_lane *lane = &track->lanes[track->rows->of_row[reading->row]];
	if (reading->begin < lane->end)
		return;
	uint64_t gap = reading->begin - lane->end;
	if (gap)
		add_exact(track, lane, reading, gap, NOTHING);
	add_exact(track, lane, reading, reading->end - reading->begin, OTHER_VALUES);
	track->has_values = true;
	track->intervals[(reading->begin - track->span.from) / track->bin_length]++;

	if (gap >= track->bin_length) {
		close_sum(lane);
		lane->end = reading->begin;
		close_sum(lane);
	}
	lane->end = reading->end;
	lane->counted += reading->end - reading->begin;
	lane->sum += (double)reading->value;
	if (lane->end - lane->sum_begin >= track->bin_length)
		close_sum(lane);
}

struct track *track_attach(struct model *model, const char *name, const struct kept_rows *lanes, size_t bytes)
{
	struct view_options view;
	view_parse(name, &view);
	struct track *track = model_alloc(model, sizeof *track + lanes->count * sizeof *track->lanes);
	*track = (struct track){.trace = model->trace,
	                        .rows = lanes,
	                        .kind = view.kind,
	                        .nests = view.type ? type_nests(view.type)
	                                           : view.kind != VIEW_STATES && view.kind != VIEW_MPI,
	                        .span = trace_span(model->trace),
	                        .bin_pieces = lanes->count <= FEW_LANES ? BIN_CANDIDATES : BIN_CANDIDATES / 2,
	                        .most_bytes = bytes,
	                        .values = MAP_WITH(&model->pool, struct map_key,
	                                           view.type && view.type != TYPE_SAMPLE ? MAX_NUMBERS : MAX_NAMES)};
	g_strlcpy(track->name, name, sizeof track->name);
	uint64_t bins = MIN(MAX_BINS, bytes / PIECE_BYTES / track->bin_pieces / MAX(lanes->count, 1));
	track->bin_length = BIN_TICKS * ((track->span.to - track->span.from) / bins / BIN_TICKS + 1);
	for (struct track_lane *lane = track->lanes; lane < track->lanes + lanes->count; lane++) {
		lane->sum_begin = lane->end = track->span.from;
		lane->bin_end = track->span.from + track->bin_length;
	}
	view.visit = view.kind == VIEW_COUNTER ? add_reading : add_interval;
	view.context = track;
	view_attach(model, view);
	return track;
}

bool track_is_reduced(const struct track *track)
{
	return track->exact_bytes > track->most_bytes;
}

uint64_t track_bin_length(const struct track *track)
{
	return track->bin_length;
}

double track_exact_length(const struct track *track)
{
	uint64_t fullest = 1;
	for (size_t bin = 0; bin <= MAX_BINS; bin++)
		fullest = MAX(fullest, track->intervals[bin]);
	return (double)track->bin_length * (double)track->most_bytes / EXACT_PIECE_BYTES / (double)fullest;
}

void track_write_bytes(struct json *json, const char *key, const struct bytes *bytes)
{
	g_autofree char *text = g_base64_encode((const guchar *)bytes->items, bytes->count);
	json->space = "\n";
	fprintf(json_value(json, key), "\"%s\"", text);
}

static void write_values(const struct track *track, struct json *json)
{
	json_begin(json, "values", '[');
	MAP_EACH (const struct map_key, value, &track->values) {
		g_autofree char *label = (track->kind == VIEW_TYPE ? view_label : view_name)(
			track->trace, (uint32_t)value->major, (int64_t)value->minor);
		json->space = "\n";
		json_begin(json, NULL, '{');
		json_count(json, "type", value->major);
		json_integer(json, "number", (int64_t)value->minor);
		json_text(json, "label", label);
		if (type_role((uint32_t)value->major) == ROLE_LOCK)
			json_bool(json, "isLock", true);
		json_end(json, '}');
	}
	json_end(json, ']');
}

const char *track_write(struct track *track, size_t *room, struct json *json)
{
	struct track_lane *end = track->lanes + track->rows->count;
	bool is_reduced = track_is_reduced(track);
	size_t size = 0;
	for (struct track_lane *lane = track->lanes; lane < end; lane++) {
		close_sum(lane);
		close_bin(track, lane);
		put_whole_bins(lane, NOTHING, 0);
		size += is_reduced ? lane->binned.count : lane->exact.count;
	}
	if (size > *room || !(track->has_values || track->kind == VIEW_STATES))
		return NULL;

	*room -= size;
	json_begin(json, NULL, '{');
	json_text(json, "view", track->name);
	json_bool(json, "nests", track->nests);
	json_count(json, "binLength", is_reduced ? track->bin_length : 0);
	json_count(json, "binTicks", BIN_TICKS);
	write_values(track, json);
	json_begin(json, "lanes", '[');
	for (struct track_lane *lane = track->lanes; lane < end; lane++)
		track_write_bytes(json, NULL, is_reduced ? &lane->binned : &lane->exact);
	json_end(json, ']');
	json_end(json, '}');
	return track->name;
}

void track_clear(struct track *track)
{
	for (struct track_lane *lane = track->lanes; lane < track->lanes + track->rows->count; lane++) {
		g_free(lane->exact.items);
		g_free(lane->binned.items);
	}
}
