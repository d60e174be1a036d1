#include "analyzer/write/cfg_results.h"

#include <math.h>

#include "analyzer/analyses/cfg/analyzer2d.h"
#include "analyzer/read/labels.h"
#include "base/decimal.h"
#include "base/map.h"
#include "base/text.h"

enum { NUMBER_ROOM = G_ASCII_DTOSTR_BUF_SIZE };

/* CSV and JSON are written as they come, since a timeline is as long as the trace. Text is a summary. */
struct cfg_writer {
	struct cfg_input input;
	enum format format;
	FILE *file;
	const char *const *keys;
	bool has_rows;

	const struct cfg_table *table;
	struct map totals;
};

/* The keys are the bits of the plane's and the column's start. */
struct column_total {
	struct map_key key;
	struct cfg_bin plane, column;
	double sum, least, most;
	uint64_t objects;
};

/* The label of a bin of one code, if the window's values are those of states or events; else NULL. */
static const char *label_bin(const struct trace *trace, const struct cfg_window *window, struct cfg_bin bin)
{
	const char *name = window->operation ? "" : window->thread.function->name, *label = NULL;
	if (bin.from != bin.to || !(fabs(bin.from) < 0x1p53) || window->has_gradient || window->level != LEVEL_THREAD)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(window->composes); i++) {
		const struct cfg_function *compose = window->composes[i].function;
		if (compose && !g_strv_contains((const char *[]){"As Is", "Stacked Val", "In Stacked Val", "Is Equal",
		                                                 "Select Range", NULL},
		                                compose->name))
			return NULL;
	}
	if (g_str_equal(name, "State As Is"))
		return labels_state(trace->labels, (uint32_t)(int64_t)bin.from);
	g_autoptr(GArray) types = labels_types(trace->labels);
	for (guint i = 0; i < types->len && !label && g_str_has_prefix(name, "Last Evt Val"); i++)
		if (cfg_filter_passes(&window->filters[FILTER_TYPE], g_array_index(types, uint32_t, i)))
			label = labels_value(trace->labels, g_array_index(types, uint32_t, i), (int64_t)bin.from);
	return label;
}

const char *cfg_results_label(const struct trace *trace, const struct cfg_window *window, double value)
{
	return label_bin(trace, window, (struct cfg_bin){value, value});
}

static void start_rows(struct cfg_writer *writer, const char *const *keys)
{
	writer->keys = keys;
	for (const char *const *key = keys; writer->format == FORMAT_CSV && *key; key++)
		fprintf(writer->file, "%s%c", *key, key[1] ? ',' : '\n');
}

static void start_field(struct cfg_writer *writer, size_t index)
{
	if (writer->format == FORMAT_JSON)
		fprintf(writer->file, "%s\"%s\": ",
		        index              ? ", "
		        : writer->has_rows ? "},\n{"
		                           : "[{",
		        writer->keys[index]);
	else if (index || writer->has_rows)
		putc_unlocked(index ? ',' : '\n', writer->file);
	writer->has_rows = true;
}

static void put_text(struct cfg_writer *writer, size_t index, const char *text)
{
	start_field(writer, index);
	if (text)
		(writer->format == FORMAT_JSON ? text_write_json : text_write_csv)(writer->file, text);
	else if (writer->format == FORMAT_JSON)
		fputs("null", writer->file);
}

static void put_number(struct cfg_writer *writer, size_t index, double number)
{
	char text[NUMBER_ROOM];
	if (!isfinite(number)) {
		put_text(writer, index, NULL);
		return;
	}
	start_field(writer, index);
	if (number >= 0 && number <= 0x1p53 && number == floor(number))
		*decimal_unsigned(text, (uint64_t)number) = '\0';
	else
		g_ascii_formatd(text, sizeof text, "%.12g", number);
	fputs_unlocked(text, writer->file);
}

static void write_cell(void *context, const struct cfg_cell *cell)
{
	struct cfg_writer *writer = context;
	const struct cfg_table *table = writer->table;
	const struct trace *trace = writer->input.trace;
	enum cfg_level level = table->columns.window->level;
	put_text(writer, 0, table->name);
	put_text(writer, 1, cfg_object_name(trace, level, cell->object).text);
	put_number(writer, 2, table->planes.window ? cell->plane.from : NAN);
	put_number(writer, 3, table->planes.window ? cell->plane.to : NAN);
	put_text(writer, 4, table->planes.window ? label_bin(trace, table->planes.window, cell->plane) : NULL);
	put_number(writer, 5, cell->column.from);
	put_number(writer, 6, cell->column.to);
	put_text(writer, 7,
	         table->messages ? cfg_object_name(trace, level, (uint32_t)cell->column.from - 1).text
	                         : label_bin(trace, table->columns.window, cell->column));
	put_number(writer, 8, cell->value);
}

static void add_to_total(void *context, const struct cfg_cell *cell)
{
	struct cfg_writer *writer = context;
	struct map_key key;
	memcpy(&key.major, &cell->plane.from, sizeof key.major);
	memcpy(&key.minor, &cell->column.from, sizeof key.minor);
	struct column_total *total = map_get(&writer->totals, key.major, key.minor);
	*total = (struct column_total){key,
	                               cell->plane,
	                               cell->column,
	                               total->sum + cell->value,
	                               total->objects ? MIN(total->least, cell->value) : cell->value,
	                               total->objects ? MAX(total->most, cell->value) : cell->value,
	                               total->objects + 1};
}

static int compare_totals(const void *a, const void *b)
{
	const struct column_total *first = a, *second = b;
	double difference = first->plane.from != second->plane.from ? first->plane.from - second->plane.from
	                                                            : first->column.from - second->column.from;
	return (difference > 0) - (difference < 0);
}

static void add_bin(struct table *table, const struct trace *trace, const struct cfg_window *window, struct cfg_bin bin)
{
	g_autofree char *range = g_strdup_printf(bin.from == bin.to ? "%.15g" : "%g to %g", bin.from, bin.to);
	const char *label = window ? label_bin(trace, window, bin) : NULL;
	table_text(table, label || !window ? label : range);
}

static void write_title(FILE *file, const char *name, const char *what, const struct cfg_window *window)
{
	g_autofree char *unit = g_ascii_strdown(window->unit_name, -1);
	text_write_plain(file, name);
	fprintf(file, ": %s. Times are in %s.\n\n", what, unit);
}

static void summarise_table(struct cfg_writer *writer)
{
	static const struct column columns[] = {{.heading = "Plane"},   {.heading = "Column"},
	                                        {.heading = "Objects"}, {.heading = "Total"},
	                                        {.heading = "Average"}, {.heading = "Minimum"},
	                                        {.heading = "Maximum"}, {NULL, "Avg/Max", UNIT_FRACTION}};
	const struct cfg_table *source = writer->table;
	writer->totals = MAP_WITH(&trace_allocator, struct column_total, UINT32_MAX);
	analyzer2d_evaluate(&writer->input, source, add_to_total, writer);
	if (writer->totals.count)
		qsort(writer->totals.items, writer->totals.count, sizeof(struct column_total), compare_totals);
	struct table table = TABLE_OF(columns);
	MAP_EACH (const struct column_total, total, &writer->totals) {
		add_bin(&table, writer->input.trace, source->planes.window, total->plane);
		if (source->messages)
			table_text(&table, cfg_object_name(writer->input.trace, source->columns.window->level,
			                                   (uint32_t)total->column.from - 1)
			                           .text);
		else
			add_bin(&table, writer->input.trace, source->columns.window, total->column);
		table_count(&table, total->objects);
		table_real(&table, total->sum);
		table_real(&table, total->sum / (double)total->objects);
		table_real(&table, total->least);
		table_real(&table, total->most);
		table_real(&table, total->most > 0 ? total->sum / (double)total->objects / total->most : NAN);
	}
	write_title(writer->file, source->name, source->statistic->name, source->columns.window);
	table_write(&table, FORMAT_TEXT, writer->file);
	table_clear(&table);
	map_clear(&writer->totals);
}

static void write_timeline(struct cfg_writer *writer, const struct cfg_window *window)
{
	static const char *const keys[] = {"object", "from_ns", "to_ns", "value", NULL};
	static const struct column columns[] = {{.heading = "Object"},
	                                        {NULL, "Not 0", UNIT_FRACTION},
	                                        {.heading = "Average"},
	                                        {.heading = "Minimum"},
	                                        {.heading = "Maximum"}};
	const struct trace *trace = writer->input.trace;
	struct time_window span = cfg_window_span(trace, window);
	struct table table = TABLE_OF(columns);
	start_rows(writer, keys);
	for (uint32_t object = 0; object < cfg_object_count(trace, window->level); object++) {
		struct cfg_object_name name = cfg_object_name(trace, window->level, object);
		double time = 0, integral = 0, least = NAN, most = NAN;
		struct cfg_cursor *cursor = cursor_new(&writer->input, window, window->level, object);
		for (; cursor->begin < span.to; cursor->advance(cursor)) {
			uint64_t from = MAX(cursor->begin, span.from), to = MIN(cursor->end, span.to);
			if (from < to && writer->format != FORMAT_TEXT) {
				put_text(writer, 0, name.text);
				put_number(writer, 1, (double)from);
				put_number(writer, 2, (double)to);
				put_number(writer, 3, cursor->value);
			} else if (from < to && cursor->value != 0) {
				time += (double)(to - from);
				integral += (double)(to - from) * cursor->value;
				least = fmin(least, cursor->value);
				most = fmax(most, cursor->value);
			}
		}
		cursor_free(cursor);
		table_text(&table, name.text);
		table_real(&table, time / (double)(span.to - span.from));
		table_real(&table, integral / time);
		table_real(&table, least);
		table_real(&table, most);
	}
	if (writer->format == FORMAT_TEXT) {
		write_title(writer->file, window->name, "its values other than 0, weighted by time", window);
		table_write(&table, FORMAT_TEXT, writer->file);
	}
	table_clear(&table);
}

void cfg_results_write(struct trace *trace, const char *path, enum format format, FILE *file)
{
	static const char *const keys[] = {"table", "object", "plane_from", "plane_to", "plane_label",
	                                   "from",  "to",     "label",      "value",    NULL};
	struct cfg_file configuration = configuration_read(path, trace);
	struct mark_store *marks = marks_gather(trace, &configuration);
	struct cfg_writer writer = {{trace, marks}, format, .file = file};
	if (configuration.timeline)
		write_timeline(&writer, configuration.timeline);
	else
		start_rows(&writer, keys);
	ARRAY_EACH (table, configuration.tables) {
		writer.table = table;
		fputs(format == FORMAT_TEXT && table != configuration.tables.items ? "\n" : "", file);
		if (format == FORMAT_TEXT)
			summarise_table(&writer);
		else
			analyzer2d_evaluate(&writer.input, table, write_cell, &writer);
	}
	fputs(format == FORMAT_JSON ? writer.has_rows ? "}]\n" : "[]\n" : writer.has_rows ? "\n" : "", file);
	marks_free(marks);
	configuration_clear(&configuration);
}
