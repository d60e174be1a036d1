#include "analyzer/report/timeline.h"

#include "analyzer/analyses/view.h"
#include "base/json.h"
#include "base/map.h"

enum { VIEW_BYTES = 3700000, MAX_ROWS = 2048, MAX_VALUES = 2000, MAX_LABEL = 120, MAX_MESSAGES = 50000, VIEWS = 4 };

/* A bin is BIN_TICKS long, and keeps the values that fill most of it. A binned piece takes at most PIECE_BYTES. */
enum { MAX_BINS = 2048, BIN_TICKS = 32, FEW_LANES = 128, BIN_CANDIDATES = 8, PIECE_BYTES = 3, EXACT_PIECE_BYTES = 6 };

/* Indexes in a track's values. */
enum { NOTHING, OTHER_VALUES, FIRST_VALUE };

#define HIDDEN UINT32_MAX

struct timeline_value {
	struct map_key key;
	uint64_t time;
};

struct timeline_piece {
	uint64_t length;
	uint32_t value;
};

/* A row of a track, in exact and in binned form. Each is a series of pieces: a length and a value's index, as varints. */
struct timeline_lane {
	GByteArray *exact, *binned;
	struct timeline_piece whole_bins; /* consecutive bins of one value, not yet written */
	uint64_t bin_end;
	uint32_t bin, candidate_count, intervals;
	struct timeline_piece candidates[BIN_CANDIDATES];
};

struct timeline_track {
	struct timeline *timeline;
	struct map values;
	struct timeline_lane *lanes;
	size_t exact_bytes;
	uint64_t other_time, intervals[MAX_BINS + 1];
};

struct timeline_message {
	uint64_t sent, received;
	int64_t size, tag;
	uint32_t sender, receiver, hash;
};

struct timeline {
	const struct trace *trace;
	struct time_window span;
	uint64_t bin_length;
	uint32_t *lane_of_row, lane_count, bin_pieces;
	struct timeline_track tracks[VIEWS];
	GArray *sample;
	uint64_t message_count, messages[MAX_BINS + 1];
	uint32_t highest_hash; /* the sample keeps each message whose hash is no higher */
};

static void put_number(GByteArray *bytes, uint64_t number)
{
	guint8 digits[10];
	guint count = 0;
	for (; number >= 0x80; number >>= 7)
		digits[count++] = (guint8)(number | 0x80);
	digits[count++] = (guint8)number;
	g_byte_array_append(bytes, digits, count);
}

static void put_piece(GByteArray *bytes, struct timeline_piece piece)
{
	if (piece.length) {
		put_number(bytes, piece.length);
		put_number(bytes, piece.value);
	}
}

static void put_whole_bins(struct timeline_lane *lane, uint32_t value, uint64_t bins)
{
	if (value != lane->whole_bins.value || !bins) {
		put_piece(lane->binned, lane->whole_bins);
		lane->whole_bins = (struct timeline_piece){0, value};
	}
	lane->whole_bins.length += bins * BIN_TICKS;
}

static int compare_lengths(const void *a, const void *b)
{
	const struct timeline_piece *first = a, *second = b;
	return (first->length < second->length) - (first->length > second->length);
}

static void close_bin(struct timeline_track *track, struct timeline_lane *lane)
{
	struct timeline_piece *pieces = lane->candidates;
	uint32_t count = MIN(lane->candidate_count, track->timeline->bin_pieces);
	qsort(pieces, lane->candidate_count, sizeof *pieces, compare_lengths);
	uint64_t total = 0, sum = 0, ticks = 0;
	for (uint32_t i = 0; i < count; i++)
		total += pieces[i].length;

	for (uint32_t i = 0; i < count && ticks < BIN_TICKS; i++) {
		sum += pieces[i].length;
		uint64_t length = (sum * BIN_TICKS + total / 2) / total - ticks;
		put_whole_bins(lane, pieces[i].value, length == BIN_TICKS);
		if (length < BIN_TICKS)
			put_piece(lane->binned, (struct timeline_piece){length, pieces[i].value});
		ticks += length;
	}
	track->intervals[lane->bin++] += lane->intervals;
	lane->bin_end += track->timeline->bin_length;
	lane->candidate_count = lane->intervals = 0;
}

/* In a full bin, a new value replaces the one with the least time, and inherits that time. */
static inline void add_to_bin(struct timeline_lane *lane, uint32_t value, uint64_t length)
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

static uint32_t index_value(struct timeline_track *track, const struct view_interval *interval)
{
	if (!interval->value && track != track->timeline->tracks)
		return NOTHING;
	struct timeline_value *value = map_get(&track->values, interval->type, (uint64_t)interval->value);
	*(value ? &value->time : &track->other_time) += interval->end - interval->begin;
	return value ? FIRST_VALUE + (uint32_t)(value - (struct timeline_value *)track->values.items) : OTHER_VALUES;
}

static void add_interval(void *context, const struct view_interval *interval)
{
	struct timeline_track *track = context;
	const struct timeline *timeline = track->timeline;
	uint64_t begin = interval->begin, end = MIN(interval->end, timeline->span.to);
	if (begin >= end || timeline->lane_of_row[interval->row] == HIDDEN)
		return;
	struct timeline_lane *lane = &track->lanes[timeline->lane_of_row[interval->row]];
	uint32_t value = index_value(track, interval);

	if (track->exact_bytes <= VIEW_BYTES) {
		guint before = lane->exact->len;
		put_piece(lane->exact, (struct timeline_piece){end - begin, value});
		track->exact_bytes += lane->exact->len - before;
	}
	if (G_UNLIKELY(end >= lane->bin_end)) {
		add_to_bin(lane, value, lane->bin_end - begin);
		uint64_t bins = (end - lane->bin_end) / timeline->bin_length;
		close_bin(track, lane);
		put_whole_bins(lane, value, bins);
		lane->bin += (uint32_t)bins;
		lane->bin_end += bins * timeline->bin_length;
		begin = lane->bin_end - timeline->bin_length;
	}
	if (end > begin)
		add_to_bin(lane, value, end - begin);
}

/* With too many rows, only evenly spaced tasks are shown. */
static void choose_rows(struct timeline *timeline)
{
	const struct trace *trace = timeline->trace;
	uint32_t step = (trace->row_count + MAX_ROWS - 1) / MAX_ROWS;
	timeline->lane_of_row = g_new(uint32_t, trace->row_count);
	for (uint32_t row = 0; row < trace->row_count; row++)
		timeline->lane_of_row[row] = trace->rows[row].task % step || timeline->lane_count == MAX_ROWS
		                                     ? HIDDEN
		                                     : timeline->lane_count++;
}

static void free_timeline(void *context)
{
	struct timeline *timeline = context;
	for (struct timeline_track *track = timeline->tracks; track < timeline->tracks + VIEWS; track++) {
		for (uint32_t i = 0; i < timeline->lane_count; i++) {
			g_byte_array_unref(track->lanes[i].exact);
			g_byte_array_unref(track->lanes[i].binned);
		}
		g_free(track->lanes);
		map_clear(&track->values);
	}
	g_array_unref(timeline->sample);
	g_free(timeline->lane_of_row);
	g_free(timeline);
}

static void halve_sample(struct timeline *timeline)
{
	struct timeline_message *lines = (struct timeline_message *)timeline->sample->data;
	guint kept = 0;
	timeline->highest_hash /= 2;
	for (guint i = 0; i < timeline->sample->len; i++)
		if (lines[i].hash <= timeline->highest_hash)
			lines[kept++] = lines[i];
	g_array_set_size(timeline->sample, kept);
}

static void add_message(void *context, const struct trace_record *record)
{
	struct timeline *timeline = context;
	const struct trace_message *message = record->message;
	struct timeline_message line = {record->time,
	                                MAX(message->physical_receive, record->time),
	                                message->size,
	                                message->tag,
	                                timeline->lane_of_row[record->row],
	                                timeline->lane_of_row[message->receiver],
	                                0};
	if (line.sender == HIDDEN || line.receiver == HIDDEN || line.sent > timeline->span.to)
		return;
	timeline->messages[(line.sent - timeline->span.from) / timeline->bin_length]++;
	line.hash = (uint32_t)hash_pair(0, ++timeline->message_count);
	if (timeline->sample->len == MAX_MESSAGES && line.hash <= timeline->highest_hash)
		halve_sample(timeline);
	if (line.hash <= timeline->highest_hash)
		g_array_append_val(timeline->sample, line);
}

struct timeline *timeline_attach(struct model *model)
{
	static const enum view_kind kinds[VIEWS] = {VIEW_STATES, VIEW_MPI, VIEW_CODE, VIEW_CALLS};
	const struct trace *trace = model->trace;
	struct timeline *timeline = g_new0(struct timeline, 1);
	timeline->trace = trace;
	timeline->span = trace_span(trace);
	timeline->sample = g_array_new(FALSE, FALSE, sizeof(struct timeline_message));
	timeline->highest_hash = UINT32_MAX;
	choose_rows(timeline);

	timeline->bin_pieces = timeline->lane_count <= FEW_LANES ? BIN_CANDIDATES : BIN_CANDIDATES / 2;
	uint64_t bins = MIN(MAX_BINS, VIEW_BYTES / (timeline->bin_pieces * PIECE_BYTES) / MAX(timeline->lane_count, 1));
	timeline->bin_length = BIN_TICKS * ((timeline->span.to - timeline->span.from) / bins / BIN_TICKS + 1);
	for (struct timeline_track *track = timeline->tracks; track < timeline->tracks + VIEWS; track++) {
		track->timeline = timeline;
		view_attach(model, (struct view_options){kinds[track - timeline->tracks], .visit = add_interval,
		                                         .context = track});
		track->values = MAP_OF(struct timeline_value, MAX_VALUES);
		track->lanes = g_new(struct timeline_lane, timeline->lane_count);
		for (uint32_t i = 0; i < timeline->lane_count; i++)
			track->lanes[i] = (struct timeline_lane){g_byte_array_new(), g_byte_array_new(),
			                                         .bin_end = timeline->span.from + timeline->bin_length};
	}
	model_add_visitor(model, (struct model_visitor){timeline, .message = add_message, .free = free_timeline});
	return timeline;
}

static void write_bytes(struct json *json, const char *key, const GByteArray *bytes)
{
	g_autofree char *text = g_base64_encode(bytes->data, bytes->len);
	fprintf(json_value(json, key), "\"%s\"", text);
}

static void write_label(struct json *json, const char *key, const char *label)
{
	g_autofree char *start = g_strndup(label, MAX_LABEL);
	json_text(json, key, start);
}

/* Puts the next item of a list on a new line, unless it is the first. */
static struct json *next_line(struct json *json)
{
	json->space = json->needs_comma ? "\n" : NULL;
	return json;
}

/* `key` is NULL for the two values that every track has. */
static void write_value(struct json *json, const char *label, const struct map_key *key, uint64_t time)
{
	json_begin(json, NULL, '{');
	write_label(json, "label", label);
	if (key)
		json_integer(json, "number", (int64_t)key->minor);
	json_count(json, "time", time);
	json_end(json, '}');
}

/* Returns whether the track is exact. */
static bool write_track(struct timeline_track *track, struct json *json)
{
	const struct timeline *timeline = track->timeline;
	bool exact = track->exact_bytes <= VIEW_BYTES;
	json_begin(json, NULL, '{');
	json_bool(json, "exact", exact);
	json_begin(json, "values", '[');
	write_value(json, "", NULL, 0);
	write_value(json, "Others", NULL, track->other_time);
	MAP_EACH (const struct timeline_value, value, &track->values) {
		g_autofree char *label =
			view_name(timeline->trace, (uint32_t)value->key.major, (int64_t)value->key.minor);
		write_value(next_line(json), label, &value->key, value->time);
	}
	json_end(json, ']');
	json_begin(json, "lanes", '[');
	for (struct timeline_lane *lane = track->lanes; lane < track->lanes + timeline->lane_count; lane++) {
		close_bin(track, lane);
		put_whole_bins(lane, NOTHING, 0);
		write_bytes(next_line(json), NULL, exact ? lane->exact : lane->binned);
	}
	json_end(json, ']');
	json_end(json, '}');
	return exact;
}

static void write_messages(const struct timeline *timeline, struct json *json)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	uint64_t previous = timeline->span.from;
	for (guint i = 0; i < timeline->sample->len; i++) {
		const struct timeline_message *line = &g_array_index(timeline->sample, struct timeline_message, i);
		const uint64_t numbers[] = {
			line->sent - previous, line->received - line->sent,  line->sender,
			line->receiver,        (uint64_t)MAX(line->size, 0), (uint64_t)CLAMP(line->tag, 0, INT32_MAX)};
		for (size_t n = 0; n < G_N_ELEMENTS(numbers); n++)
			put_number(bytes, numbers[n]);
		previous = line->sent;
	}
	json_count(json, "messageCount", timeline->message_count);
	write_bytes(json, "messages", bytes);
}

/* The longest window that should be exact wherever it lies, going by the busiest bin. */
static uint64_t exact_length(const struct timeline *timeline)
{
	double fullest = 0;
	for (size_t bin = 0; bin <= MAX_BINS; bin++) {
		fullest = MAX(fullest, 1.25 * (double)timeline->messages[bin] / MAX_MESSAGES);
		for (const struct timeline_track *track = timeline->tracks; track < timeline->tracks + VIEWS; track++)
			fullest = MAX(fullest, (double)track->intervals[bin] * EXACT_PIECE_BYTES / VIEW_BYTES);
	}
	return (uint64_t)CLAMP((double)timeline->bin_length / MAX(fullest, 1e-9), 1, (double)TRACE_MAX_TIME);
}

bool timeline_write(struct timeline *timeline, FILE *file)
{
	const struct trace *trace = timeline->trace;
	struct json json = {.file = file};
	json_begin(&json, NULL, '{');
	json_count(&json, "from", timeline->span.from);
	json_count(&json, "to", timeline->span.to);
	json_count(&json, "binLength", timeline->bin_length);
	json_count(&json, "binTicks", BIN_TICKS);
	json_count(&json, "rowCount", trace->row_count);
	json_begin(&json, "rows", '[');
	for (uint32_t row = 0; row < trace->row_count; row++) {
		if (timeline->lane_of_row[row] == HIDDEN)
			continue;
		json_begin(next_line(&json), NULL, '{');
		json_count(&json, "task", trace->rows[row].task);
		write_label(&json, "name", trace->rows[row].name);
		json_end(&json, '}');
	}
	json_end(&json, ']');

	bool exact = timeline->lane_count == trace->row_count && timeline->message_count == timeline->sample->len;
	json_begin(next_line(&json), "tracks", '[');
	for (struct timeline_track *track = timeline->tracks; track < timeline->tracks + VIEWS; track++)
		exact &= write_track(track, next_line(&json));
	json_end(&json, ']');
	write_messages(timeline, next_line(&json));
	json_bool(&json, "exact", exact);
	json_count(&json, "exactLength", exact_length(timeline));
	json_end(&json, '}');
	return exact;
}
