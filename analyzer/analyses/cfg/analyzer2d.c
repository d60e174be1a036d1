#include "analyzer/analyses/cfg/analyzer2d.h"

#include <math.h>

#include "analyzer/analyses/pair_totals.h"

/* A range that is computed has this many bins, unless its values are codes and no further apart than MOST_CODES. */
enum { AUTOMATIC_BINS = 200, MOST_CODES = 10000 };

/* What Paraver adds above the computed range of columns, as a share of that range. */
#define COLUMN_MARGIN 0.05

/* The keys are the plane's and the column's bin. */
struct summed_cell {
	struct map_key key;
	struct cfg_sums sums;
};

struct table_run {
	const struct cfg_input *input;
	const struct cfg_table *table;
	struct time_window span;
	struct cfg_axis columns, planes;
	struct map cells; /* of one object */
};

struct time_window cfg_window_span(const struct trace *trace, const struct cfg_window *window)
{
	struct time_window span = trace_span(trace);
	if (span.from || span.to < trace->duration)
		return span;
	return (struct time_window){(uint64_t)(CLAMP(window->begin, 0, 1) * (double)span.to),
	                            (uint64_t)(CLAMP(window->end, 0, 1) * (double)span.to)};
}

/* From the least value other than 0, unless the axis may start there, to the greatest. */
static struct cfg_axis compute_axis(const struct table_run *run, struct cfg_axis axis, double margin)
{
	if (!axis.window || !axis.is_automatic)
		return axis;
	axis.least = axis.most = 0;
	bool has_zero = false;
	for (uint32_t object = 0; object < cfg_object_count(run->input->trace, axis.window->level); object++) {
		struct cfg_cursor *cursor = cursor_new(run->input, axis.window, axis.window->level, object);
		for (; cursor->begin < run->span.to; cursor->advance(cursor)) {
			has_zero |= cursor->end >= run->span.from && cursor->value == 0;
			if (cursor->end < run->span.from || cursor->value == 0 || !isfinite(cursor->value))
				continue;
			axis.least = axis.least == 0 ? cursor->value : MIN(axis.least, cursor->value);
			axis.most = MAX(axis.most, cursor->value);
		}
		cursor_free(cursor);
	}
	if (axis.may_start_at_zero && has_zero)
		axis.least = MIN(axis.least, 0);
	axis.most += margin * (axis.most - axis.least);
	if (axis.keeps_step && (axis.most - axis.least) / axis.step < INT32_MAX)
		return axis;
	axis.step = (axis.most - axis.least) / AUTOMATIC_BINS;
	if (axis.step == 0 || (!axis.window->has_gradient && axis.most - axis.least <= MOST_CODES)) {
		axis.most = margin > 0 && axis.step > 0 ? floor(axis.most) : axis.most;
		axis.step = 1;
	}
	return axis;
}

static uint64_t last_bin(const struct cfg_axis *axis)
{
	double bins = (axis->most - axis->least) / axis->step;
	return (uint64_t)fmax(0, axis->step == 1 ? floor(bins) : ceil(bins) - 1);
}

static inline bool find_bin(const struct cfg_axis *axis, uint64_t last, double value, uint64_t *bin)
{
	if (!(value >= axis->least && value <= axis->most))
		return false;
	*bin = (uint64_t)(int64_t)((value - axis->least) / axis->step);
	*bin = MIN(*bin, last);
	return true;
}

static struct cfg_bin describe_bin(const struct cfg_axis *axis, uint64_t bin)
{
	double from = axis->least + (double)bin * axis->step;
	return (struct cfg_bin){from,
	                        axis->step == 1 && from == floor(from) ? from : fmin(from + axis->step, axis->most)};
}

static inline void add_burst(struct cfg_sums *sums, double time, double control, double data)
{
	sums->time += time;
	sums->squares += time * time;
	sums->bursts++;
	sums->controlled_time += control != 0 ? time : 0;
	if (data == 0)
		return;
	sums->sum += data;
	sums->integral += data * time;
	sums->nonzero_time += time;
	sums->least = sums->nonzero_bursts++ > 0 ? MIN(sums->least, data) : data;
	sums->most = MAX(sums->most, data);
}

static inline struct cfg_sums *sums_at(struct table_run *run, struct map_key key)
{
	struct summed_cell *cell = map_get(&run->cells, key.major, key.minor);
	if (!cell)
		tool_exit(EXIT_FAILURE, "a row of the table '%s' has more than %d cells, which is the limit.",
		          run->table->name, PAIR_TOTALS_LIMIT);
	return &cell->sums;
}

/* A message is in the plane of the interval in which its end lies. */
static void sum_messages(struct table_run *run, uint32_t row)
{
	enum cfg_level level = run->columns.window->level;
	struct cfg_cursor *plane =
		run->planes.window ? cursor_new(run->input, run->planes.window, LEVEL_THREAD, row) : NULL;
	struct mark_reader marks = marks_open(run->input->marks, run->table->messages, row, false);
	for (struct cfg_mark partner; (partner = marks_next(&marks)).time <= run->span.to;) {
		double size = marks_next(&marks).value;
		struct map_key key = {0, cfg_holder(run->input->trace, LEVEL_THREAD, (uint32_t)partner.value, level)};
		while (plane && plane->end <= partner.time)
			plane->advance(plane);
		if (partner.time >= run->span.from &&
		    (!plane || find_bin(&run->planes, last_bin(&run->planes), plane->value, &key.major)))
			add_burst(sums_at(run, key), 0, 0, size);
	}
	g_free(marks.buffer.items);
	if (plane)
		cursor_free(plane);
}

static void sum_messages_of(struct table_run *run, enum cfg_level level, uint32_t object)
{
	if (level == LEVEL_THREAD) {
		sum_messages(run, object);
		return;
	}
	struct row_range parts = cfg_object_parts(run->input->trace, level, object);
	for (uint32_t i = 0; i < parts.count; i++)
		sum_messages_of(run, cfg_level_below(level), parts.first + i);
}

/* A burst is a time in which none of the table's windows starts a new interval. */
static void sum_object(struct table_run *run, uint32_t object)
{
	const struct cfg_window *window = run->columns.window;
	struct cfg_cursor *control = cursor_new(run->input, window, window->level, object);
	struct cfg_cursor *data =
		run->table->data == window ? control : cursor_new(run->input, run->table->data, window->level, object);
	struct cfg_cursor *plane =
		run->planes.window ? cursor_new(run->input, run->planes.window, window->level, object) : control;
	struct cfg_cursor *const cursors[] = {control, data, plane};
	uint64_t last_column = last_bin(&run->columns), last_plane = plane == control ? 0 : last_bin(&run->planes);

	for (uint64_t time = run->span.from, end; time < run->span.to; time = end) {
		end = run->span.to;
		for (size_t i = 0; i < G_N_ELEMENTS(cursors); i++) {
			while (cursors[i]->end <= time)
				cursors[i]->advance(cursors[i]);
			end = MIN(end, cursors[i]->end);
		}
		struct map_key key = {0};
		if (!find_bin(&run->columns, last_column, control->value, &key.minor) ||
		    (plane != control && !find_bin(&run->planes, last_plane, plane->value, &key.major)))
			continue;
		add_burst(sums_at(run, key), (double)(int64_t)(end - time) / window->unit, control->value, data->value);
	}
	for (size_t i = G_N_ELEMENTS(cursors); i--;)
		if (!i || cursors[i] != control)
			cursor_free(cursors[i]);
}

static int compare_keys(const void *a, const void *b)
{
	const struct map_key *first = a, *second = b;
	return first->major != second->major ? (first->major > second->major) - (first->major < second->major)
	                                     : (first->minor > second->minor) - (first->minor < second->minor);
}

void analyzer2d_evaluate(const struct cfg_input *input, const struct cfg_table *table,
                         void (*visit)(void *context, const struct cfg_cell *cell), void *context)
{
	const struct cfg_window *window = table->columns.window;
	struct table_run run = {input, table,
	                        table->is_of_whole_trace ? trace_span(input->trace)
	                                                 : cfg_window_span(input->trace, window),
	                        .cells = MAP_OF(struct summed_cell, PAIR_TOTALS_LIMIT)};
	uint32_t objects = cfg_object_count(input->trace, window->level);
	run.columns = table->messages ? (struct cfg_axis){window, false, 1, objects, .step = 1}
	                              : compute_axis(&run, table->columns, COLUMN_MARGIN);
	run.planes = compute_axis(&run, table->planes, 0);
	for (uint32_t object = 0; object < objects; object++) {
		if (table->messages)
			sum_messages_of(&run, window->level, object);
		else
			sum_object(&run, object);
		struct summed_cell *first = run.cells.items;
		if (run.cells.count)
			qsort(first, run.cells.count, sizeof *first, compare_keys);

		struct cfg_sums row = {0};
		MAP_EACH (const struct summed_cell, cell, &run.cells) {
			if (cell == first || cell->key.major != cell[-1].key.major) {
				row = (struct cfg_sums){0};
				for (const struct summed_cell *other = cell;
				     other < first + run.cells.count && other->key.major == cell->key.major; other++) {
					row.time += other->sums.time;
					row.bursts += other->sums.bursts;
					row.controlled_time += other->sums.controlled_time;
				}
			}
			struct cfg_cell_sums sums = {&cell->sums, &row,
			                             (double)(run.span.to - run.span.from) / window->unit,
			                             window->unit / table->data->unit};
			visit(context, &(struct cfg_cell){object, describe_bin(&run.planes, cell->key.major),
			                                  describe_bin(&run.columns, cell->key.minor),
			                                  table->statistic->apply(&sums)});
		}
		map_clear(&run.cells);
	}
}
