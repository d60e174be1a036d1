/* A node is varints. It has up to FAN_OUT entries, in order of time:
 *
 *     interval = length  0  value
 *     subtree  = length  size  offset  checksum  (count + 1)  count * (value, time)
 *
 * A subtree with too many codes has 0 in place of its sums. One of amounts has their mean. The value 0 is left out of the sums. */
#include "analyzer/viewer/cfg_view.h"

#include <math.h>

#include "analyzer/analyses/cfg/cursor.h"
#include "analyzer/read/append.h"
#include "analyzer/write/cfg_results.h"
#include "base/varint.h"
#include "tools-common/nameless.h"

/* A window of more codes than MOST_CODES, or of fractions, is drawn as amounts whatever its colour mode. */
enum { FAN_OUT = 64, TREE_LEVELS = 12, MOST_SUMS = 256, MOST_CODES = 10000 };

struct value_time {
	double value;
	uint64_t time;
};

struct open_node {
	struct bytes entries;
	uint64_t length;
	unsigned count, sum_count; /* the second is above MOST_SUMS if there are too many */
	struct value_time sums[MOST_SUMS];
};

struct tree_builder {
	struct cfg_view *view;
	struct open_node nodes[TREE_LEVELS];
	unsigned height;
};

struct tree_entry {
	struct cfg_interval interval;
	struct blob child; /* without a size in an interval */
	bool has_sums;
	uint64_t sum_count;
	struct varints sums;
};

struct tree_drawing {
	const struct cfg_view *view;
	struct tally *tally;
	const struct time_grid *grid;
	const uint64_t *edge; /* the first that is later than the entry's start, or else the grid's last */
	double unit;
	uint32_t type, row, rows; /* that show the object, within one lane */
};

G_GNUC_NORETURN static void give_up(void)
{
	tool_exit(EXIT_FAILURE,
	          "the configuration's timeline cannot be kept in %s. Set TMPDIR to a folder with more room.",
	          g_get_tmp_dir());
}

/* With its bytes reversed, a round number is short. */
static void put_value(struct bytes *bytes, double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof bits);
	varint_append(&trace_allocator, bytes, GUINT64_SWAP_LE_BE(bits));
}

static double take_value(struct varints *numbers)
{
	uint64_t bits = varint_take(numbers);
	double value;
	bits = GUINT64_SWAP_LE_BE(bits);
	memcpy(&value, &bits, sizeof value);
	return value;
}

static void add_sum(const struct cfg_view *view, struct open_node *node, struct value_time part)
{
	unsigned i = 0;
	while (!view->has_amounts && i < MIN(node->sum_count, MOST_SUMS) && node->sums[i].value != part.value)
		i++;
	if (i == MOST_SUMS) {
		node->sum_count = MOST_SUMS + 1;
	} else if (i == node->sum_count) {
		node->sums[node->sum_count++] = part;
	} else {
		struct value_time *sum = &node->sums[i];
		sum->time += part.time;
		if (view->has_amounts)
			sum->value += (part.value - sum->value) * ((double)part.time / (double)sum->time);
	}
}

static struct blob store_node(struct tree_builder *builder, struct open_node *node)
{
	struct blob blob = blob_append(&builder->view->file, node->entries.items, node->entries.count);
	node->length = node->entries.count = node->count = node->sum_count = 0;
	return blob;
}

static void close_node(struct tree_builder *builder, unsigned level)
{
	struct open_node *node = &builder->nodes[level], *parent = node + 1;
	uint64_t length = node->length;
	unsigned sum_count = node->sum_count;
	bool has_sums = sum_count <= MOST_SUMS;
	struct blob blob = store_node(builder, node);
	const uint64_t head[] = {length, blob.size, blob.offset, blob.checksum, has_sums ? sum_count + 1 : 0};
	for (size_t i = 0; i < G_N_ELEMENTS(head); i++)
		varint_append(&trace_allocator, &parent->entries, head[i]);
	for (unsigned i = 0; has_sums && i < sum_count; i++) {
		put_value(&parent->entries, node->sums[i].value);
		varint_append(&trace_allocator, &parent->entries, node->sums[i].time);
		add_sum(builder->view, parent, node->sums[i]);
	}
	if (!has_sums)
		parent->sum_count = MOST_SUMS + 1;
	parent->length += length;
	builder->height = MAX(builder->height, level + 1);
	if (++parent->count == FAN_OUT)
		close_node(builder, level + 1);
}

static void add_interval(struct tree_builder *builder, struct value_time interval)
{
	struct open_node *leaf = builder->nodes;
	varint_append(&trace_allocator, &leaf->entries, interval.time);
	varint_append(&trace_allocator, &leaf->entries, 0);
	put_value(&leaf->entries, interval.value);
	if (interval.value != 0)
		add_sum(builder->view, leaf, interval);
	leaf->length += interval.time;
	if (++leaf->count == FAN_OUT)
		close_node(builder, 0);
}

static struct blob finish_tree(struct tree_builder *builder)
{
	for (unsigned level = 0; level < builder->height; level++)
		if (builder->nodes[level].count)
			close_node(builder, level);
	struct blob root = store_node(builder, &builder->nodes[builder->height]);
	builder->height = 0;
	return root;
}

static bool note_code(struct cfg_view *view, double value)
{
	return fabs(value) < 0x1p53 && value == floor(value) && map_get(&view->codes, 0, (uint64_t)(int64_t)value);
}

/* False if the view's values prove to be no codes. */
static bool build_trees(struct cfg_view *view, const struct cfg_input *input)
{
	struct tree_builder *builder = g_new0(struct tree_builder, 1);
	builder->view = view;
	view->file.size = view->file.held.count = 0;
	uint64_t duration = view->trace->duration;
	bool fits = true;
	for (uint32_t object = 0; fits && object < cfg_object_count(view->trace, view->window->level); object++) {
		struct cfg_cursor *cursor = cursor_new(input, view->window, view->window->level, object);
		for (; fits && cursor->begin < duration; cursor->advance(cursor)) {
			if (cursor->end == cursor->begin)
				continue;
			double value = isfinite(cursor->value) ? cursor->value : 0;
			fits = view->has_amounts || note_code(view, value);
			view->largest = fmax(view->largest, fabs(value));
			add_interval(builder, (struct value_time){value, MIN(cursor->end, duration) - cursor->begin});
		}
		cursor_free(cursor);
		view->roots[object] = finish_tree(builder);
	}
	for (size_t i = 0; i < TREE_LEVELS; i++)
		g_free(builder->nodes[i].entries.items);
	g_free(builder);
	return fits;
}

static void evaluate(struct cfg_view *view, size_t number, const struct cfg_input *input)
{
	if ((view->file.fd = nameless_open()) < 0)
		give_up();
	view->roots = g_new(struct blob, cfg_object_count(view->trace, view->window->level));
	view->holders = g_new(uint32_t, view->trace->row_count);
	for (uint32_t row = 0; row < view->trace->row_count; row++)
		view->holders[row] = cfg_holder(view->trace, LEVEL_THREAD, row, view->window->level);
	while (!build_trees(view, input))
		view->has_amounts = true;
	blob_flush(&view->file);
	if (view->file.has_failed)
		give_up();

	g_snprintf(view->name, sizeof view->name, "%s:%zu", view->has_amounts ? "cfg-amount" : "cfg", number);
	view->labels = g_ptr_array_new_with_free_func(g_free);
	MAP_EACH (const struct map_key, code, &view->codes)
		if (code->minor && !view->has_amounts)
			g_ptr_array_add(view->labels, cfg_view_label(view, (double)(int64_t)code->minor));
}

static void add_view(struct cfg_views *views, const struct trace *trace, const struct cfg_window *window)
{
	for (size_t i = 0; i < views->views.count; i++)
		if (views->views.items[i].window == window)
			return;
	if (window)
		*ARRAY_APPEND(views->views) = (struct cfg_view){
			trace, window, .has_amounts = window->has_gradient,
			.codes = MAP_WITH(&trace_allocator, struct map_key, MOST_CODES), .file.fd = -1};
}

struct cfg_views cfg_views_read(char *const *paths, const struct trace *trace)
{
	struct cfg_views views = {0};
	for (; paths && *paths; paths++) {
		struct cfg_file file = configuration_read(*paths, trace);
		*ARRAY_APPEND(views.files) = file;
		add_view(&views, trace, file.timeline);
		ARRAY_EACH (table, file.tables) {
			add_view(&views, trace, table->columns.window);
			add_view(&views, trace, table->data);
			add_view(&views, trace, table->planes.window);
		}
	}
	return views;
}

void cfg_views_evaluate(struct cfg_views *views, struct trace *trace)
{
	ARRAY_EACH (file, views->files) {
		struct mark_store *marks = marks_gather(trace, file);
		ARRAY_EACH (view, views->views)
			if (g_ptr_array_find(file->windows, view->window, NULL))
				evaluate(view, (size_t)(view - views->views.items) + 1,
				         &(struct cfg_input){trace, marks});
		marks_free(marks);
	}
}

void cfg_views_clear(struct cfg_views *views)
{
	ARRAY_EACH (view, views->views) {
		if (view->file.fd >= 0)
			close(view->file.fd);
		map_clear(&view->codes);
		g_clear_pointer(&view->labels, g_ptr_array_unref);
		g_free(view->file.held.items);
		g_free(view->roots);
		g_free(view->holders);
	}
	ARRAY_EACH (file, views->files)
		configuration_clear(file);
	g_free(views->views.items);
	g_free(views->files.items);
}

static GBytes *read_node(const struct cfg_view *view, struct blob node, struct varints *numbers)
{
	GBytes *bytes = blob_read(&view->file, node);
	if (!bytes)
		give_up();
	const char *data = g_bytes_get_data(bytes, NULL);
	*numbers = (struct varints){data, data + node.size};
	return bytes;
}

/* Replaces an entry by the one after it. */
static inline void take_entry(struct varints *numbers, struct tree_entry *entry)
{
	entry->interval.begin = entry->interval.end;
	entry->interval.end += varint_take(numbers);
	if (!(entry->child.size = (uint32_t)varint_take(numbers))) {
		entry->interval.value = take_value(numbers);
		return;
	}
	entry->child.offset = varint_take(numbers);
	entry->child.checksum = (uint32_t)varint_take(numbers);
	uint64_t count = varint_take(numbers);
	entry->has_sums = count;
	entry->sum_count = count - entry->has_sums;
	entry->sums = *numbers;
	for (uint64_t i = 0; i < 2 * entry->sum_count; i++)
		varint_take(numbers);
}

static void draw_interval(const struct tree_drawing *drawing, struct cfg_interval interval)
{
	struct view_interval drawn = {interval.begin, interval.end, .row = drawing->row, drawing->type, true};
	if (!drawing->view->has_amounts) {
		drawn.value = (int64_t)interval.value;
		tally_add_rows(drawing->tally, &drawn, drawing->rows);
		return;
	}
	/* A reading's amount must fit in an integer, so only its time in the grid counts. */
	const struct time_grid *grid = drawing->grid;
	uint64_t length = MIN(interval.end, grid->edges[grid->count]) - MAX(interval.begin, grid->edges[0]);
	drawn.value = llround(interval.value / drawing->unit * (double)length * drawing->rows);
	drawn.begin = MAX(interval.begin, grid->edges[0]);
	drawn.end = drawn.begin + length;
	tally_add_reading(drawing->tally, &drawn, drawing->rows);
}

/* Within a column, the order of the values does not matter. */
static void draw_sums(const struct tree_drawing *drawing, struct tree_entry *entry)
{
	struct cfg_interval part = {.end = entry->interval.begin};
	for (uint64_t i = 0; i < entry->sum_count; i++) {
		part.value = take_value(&entry->sums);
		part.begin = part.end;
		part.end += varint_take(&entry->sums);
		draw_interval(drawing, part);
	}
}

static void draw_node(struct tree_drawing *drawing, struct blob node, uint64_t begin)
{
	const uint64_t *first = drawing->grid->edges, *last = first + drawing->grid->count;
	struct varints numbers;
	G_GNUC_UNUSED g_autoptr(GBytes) bytes = read_node(drawing->view, node, &numbers);
	for (struct tree_entry entry = {{.end = begin}, .has_sums = false};
	     numbers.next < numbers.end && entry.interval.end < *last;) {
		take_entry(&numbers, &entry);
		if (entry.interval.end <= *first)
			continue;
		if (!entry.child.size) {
			if (entry.interval.value != 0)
				draw_interval(drawing, entry.interval);
			continue;
		}
		while (*drawing->edge <= entry.interval.begin)
			drawing->edge++;
		if (entry.has_sums && entry.interval.end <= *drawing->edge)
			draw_sums(drawing, &entry);
		else
			draw_node(drawing, entry.child, entry.interval.begin);
	}
}

double cfg_view_draw(const struct cfg_view *view, struct tally *tally, const struct time_grid *grid,
                     struct lane_range lanes)
{
	double most_amount =
		view->largest * ldexp((double)(grid->edges[grid->count] - grid->edges[0]), (int)lanes.shift);
	struct tree_drawing drawing = {view, tally, grid, .unit = most_amount > 0 ? most_amount / 0x1p62 : 1,
	                               cfg_view_type(view)};
	uint32_t end = MIN((lanes.first + lanes.count) << lanes.shift, view->trace->row_count);
	for (uint32_t row = lanes.first << lanes.shift; row < end;) {
		uint32_t object = view->holders[drawing.row = row];
		while (row < end && lane_of_row(lanes, row) == lane_of_row(lanes, drawing.row) &&
		       view->holders[row] == object)
			row++;
		drawing.rows = row - drawing.row;
		drawing.edge = grid->edges;
		draw_node(&drawing, view->roots[object], 0);
	}
	return drawing.unit;
}

struct cfg_interval cfg_view_at(const struct cfg_view *view, uint32_t row, uint64_t time)
{
	struct tree_entry entry = {.child = view->roots[view->holders[row]]};
	while (entry.child.size && time < view->trace->duration) {
		struct varints numbers;
		G_GNUC_UNUSED g_autoptr(GBytes) bytes = read_node(view, entry.child, &numbers);
		for (entry.interval.end = entry.interval.begin;
		     entry.interval.end <= time && numbers.next < numbers.end;)
			take_entry(&numbers, &entry);
	}
	return entry.interval;
}

char *cfg_view_label(const struct cfg_view *view, double value)
{
	const char *label = view->has_amounts ? NULL : cfg_results_label(view->trace, view->window, value);
	char number[G_ASCII_DTOSTR_BUF_SIZE];
	return g_strdup(
		label ? label
		      : g_ascii_formatd(number, sizeof number, value == floor(value) ? "%.15g" : "%.6g", value));
}

uint32_t cfg_view_type(const struct cfg_view *view)
{
	const struct cfg_window *window = view->window;
	bool is_of_states = !window->operation && window->thread.function->marks == MARK_STATE &&
	                    cfg_results_label(view->trace, window, STATE_RUNNING);
	return is_of_states ? 0 : CFG_VIEW_TYPE;
}
