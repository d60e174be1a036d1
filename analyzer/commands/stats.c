/* traceprv stats: Paraver's statistics view. */
#include <math.h>

#include "analyzer/analyses/histogram.h"
#include "analyzer/analyses/io_files.h"
#include "analyzer/analyses/matrix.h"
#include "analyzer/analyses/stack_level.h"
#include "analyzer/analyses/trace_profile.h"
#include "analyzer/analyses/view.h"
#include "analyzer/commands/command.h"
#include "analyzer/model/pass.h"
#include "analyzer/read/labels.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/cfg_results.h"
#include "analyzer/write/paragraph.h"
#include "base/json.h"

struct stats_request {
	struct trace *trace;
	enum format format;
	struct output_file output;
	bool with_zero;      /* whether the time with the value 0 is listed */
	bool of_samples;     /* which have no time */
	struct map times;    /* by the row (bits 32-63) and type, and the value */
	struct map untraced; /* the calls that throttling only counted, by the function */
	bool lacks_time;     /* some of those came with no estimate of their time */
};

/* One value, over the threads that have it. */
struct value_total {
	struct map_key key;
	uint64_t threads, count;
	uint64_t weight, most; /* time, or samples: in all, and on one thread */
};

/* Writes and clears the tables. CSV has only `details`. */
static void write_tables(struct stats_request *stats, struct table *details, struct table *totals)
{
	FILE *file = stats->output.file;
	if (stats->format == FORMAT_JSON) {
		struct json json = {file, .is_spaced = true};
		json_begin(&json, NULL, '{');
		table_write(details, FORMAT_JSON, json_value(&json, "threads"));
		json.space = "\n";
		table_write(totals, FORMAT_JSON, json_value(&json, "totals"));
		fputs("}\n", file);
	} else if (stats->format == FORMAT_CSV || details->columns->heading) {
		table_write(details, stats->format, file);
	}
	if (stats->format == FORMAT_TEXT) {
		fputs(details->columns->heading && details->count ? "\n" : "", file);
		table_write(totals, FORMAT_TEXT, file);
	}
	if (!details->count)
		tool_say("%s has nothing of that kind%s.", stats->trace->path,
		         trace_span(stats->trace).to - trace_span(stats->trace).from < stats->trace->duration
		                 ? " in that window"
		                 : "");
	table_clear(details);
	table_clear(totals);
}

static void add_interval(void *context, const struct view_interval *interval)
{
	struct stats_request *stats = context;
	if (interval->value || stats->with_zero)
		pair_totals_add(&stats->times, (uint64_t)interval->row << 32 | interval->type,
		                (uint64_t)interval->value, interval->is_first, interval->end - interval->begin);
}

static void add_exclusive_times(void *context, uint32_t row, const struct profile_row *sums)
{
	struct stats_request *stats = context;
	MAP_EACH (const struct row_function, function, &sums->functions) {
		if (function->kind != KIND_FUNCTION)
			continue;
		if (function->sums.calls || function->sums.exclusive)
			pair_totals_add(&stats->times, (uint64_t)row << 32 | (uint32_t)function->key.major,
			                function->key.minor, function->sums.calls, function->sums.exclusive);
		pair_totals_add(&stats->untraced, 0, function->key.minor, function->sums.untraced_calls, 0);
		stats->lacks_time |= sums_lack_time(&function->sums);
	}
}

static void add_time(const struct stats_request *stats, struct table *table, uint64_t time)
{
	if (stats->of_samples)
		table_text(table, NULL);
	else
		table_count(table, time);
}

static struct table list_threads(const struct stats_request *stats, struct map *totals)
{
	static const struct column columns[] = {
		{"task", "Task", UNIT_NONE},    {"thread", "Thread", UNIT_NONE}, {"value", NULL, UNIT_NONE},
		{"label", "Value", UNIT_NONE},  {"count", "Count", UNIT_NONE},   {"time_ns", "Time", UNIT_TIME},
		{NULL, "Share", UNIT_FRACTION},
	};
	struct table table = TABLE_OF(columns);
	uint64_t length = trace_span(stats->trace).to - trace_span(stats->trace).from;

	MAP_EACH (const struct pair_total, sum, &stats->times) {
		const struct trace_row *row = &stats->trace->rows[sum->key.major >> 32];
		uint32_t type = (uint32_t)sum->key.major;
		uint64_t weight = stats->of_samples ? sum->count : sum->amount;
		bool lacks_type = type && !sum->key.minor && sum->count == 1 && sum->amount == length;
		struct value_total *total = lacks_type ? NULL : map_get(totals, type, sum->key.minor);
		if (!total)
			continue;
		*total = (struct value_total){total->key, total->threads + 1, total->count + sum->count,
		                              total->weight + weight, MAX(total->most, weight)};

		g_autofree char *label = view_label(stats->trace, type, (int64_t)sum->key.minor);
		table_count(&table, row->task + 1);
		table_count(&table, row->thread + 1);
		table_integer(&table, (int64_t)sum->key.minor);
		table_text(&table, label);
		table_count(&table, sum->count);
		add_time(stats, &table, sum->amount);
		table_real(&table, stats->of_samples ? NAN : (double)sum->amount / (double)length);
	}
	return table;
}

static int compare_totals(const void *a, const void *b)
{
	const struct value_total *first = a, *second = b;
	return first->weight != second->weight
	               ? (first->weight < second->weight) - (first->weight > second->weight)
	               : (first->key.minor > second->key.minor) - (first->key.minor < second->key.minor);
}

static struct table list_totals(const struct stats_request *stats, struct map *totals)
{
	static const struct column columns[] = {
		{"value", NULL, UNIT_NONE},
		{"label", "All threads", UNIT_NONE},
		{"threads", "Threads", UNIT_NONE},
		{"count", "Count", UNIT_NONE},
		{"time_ns", "Total", UNIT_TIME},
		{"mean_ns", "Mean", UNIT_TIME},
		{"max_ns", "Maximum", UNIT_TIME},
		{"balance", "Balance", UNIT_FRACTION},
		{"untraced_calls", "Throttled, further calls", UNIT_NONE},
		{NULL, "Share", UNIT_FRACTION},
	};
	uint64_t samples = 0;
	MAP_EACH (const struct value_total, total, totals)
		samples += total->count;
	struct table table = TABLE_OF(columns);
	if (totals->count)
		qsort(totals->items, totals->count, sizeof(struct value_total), compare_totals);

	MAP_EACH (const struct value_total, total, totals) {
		g_autofree char *label =
			view_label(stats->trace, (uint32_t)total->key.major, (int64_t)total->key.minor);
		const struct pair_total *throttled = map_find(&stats->untraced, 0, total->key.minor);
		uint64_t untraced = throttled ? throttled->count : 0;
		double mean = (double)total->weight / (double)total->threads;
		table_integer(&table, (int64_t)total->key.minor);
		table_text(&table, label);
		table_count(&table, total->threads);
		table_count(&table, total->count);
		add_time(stats, &table, total->weight);
		table_real(&table, stats->of_samples ? NAN : mean);
		add_time(stats, &table, total->most);
		table_real(&table, untraced && stats->lacks_time ? NAN : mean / (double)total->most);
		if (untraced)
			table_count(&table, untraced);
		else
			table_text(&table, NULL);
		table_real(&table, stats->of_samples ? (double)total->count / (double)samples : NAN);
	}
	return table;
}

static uint32_t type_named(const struct trace *trace, const char *by)
{
	static const struct {
		const char *name;
		uint32_t type;
	} names[] = {{"region", TYPE_USER_FUNCTION},
	             {"samples", TYPE_SAMPLE},
	             {"callers", TYPE_CALLER},
	             {"io", TYPE_IO_CALL}};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (g_ascii_strcasecmp(by, names[i].name) == 0)
			return names[i].type;
	return command_type(trace, "--by", by);
}

static void write_values(struct stats_request *stats, const char *by)
{
	struct view_options options = {.kind = VIEW_TYPE, .visit = add_interval, .context = stats};
	if (g_ascii_strcasecmp(by, "state") == 0)
		options.kind = VIEW_STATES;
	else if (g_ascii_strcasecmp(by, "mpi") == 0)
		options.kind = VIEW_MPI;
	else
		options.type = type_named(stats->trace, by);
	enum type_family family = type_traits(options.type).family;
	stats->of_samples = family == FAMILY_SAMPLES;
	stats->with_zero = options.kind != VIEW_MPI && !type_nests(options.type) && !type_is_mpi_call(options.type) &&
	                   g_ascii_strcasecmp(by, "io") != 0;

	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(stats->trace, &model)) {
		map_clear(&stats->times);
		if (g_ascii_strcasecmp(by, "region") == 0)
			trace_profile_attach_with(
				model, (struct trace_profile_options){.take_row = add_exclusive_times, stats});
		else if (stats->of_samples || family == FAMILY_CALLERS)
			stack_level_attach(model, options.type, &stats->times);
		else
			view_attach(model, options);
	}
	if (stats->times.count > PAIR_TOTALS_LIMIT)
		tool_exit(EXIT_FAILURE,
		          "there are more than %d pairs of a thread and a value, which is the limit; --histogram "
		          "groups the values.",
		          PAIR_TOTALS_LIMIT);

	struct map totals = MAP_OF(struct value_total, PAIR_TOTALS_LIMIT);
	pair_totals_sort(&stats->times);
	struct table threads = list_threads(stats, &totals), summary = list_totals(stats, &totals);
	write_tables(stats, &threads, &summary);
	map_clear(&totals);
}

static void write_histogram(struct stats_request *stats, const char *of)
{
	bool of_requests = g_ascii_strcasecmp(of, "io") == 0, of_messages = g_ascii_strcasecmp(of, "messages") == 0,
	     by_thread = stats->format != FORMAT_TEXT;
	uint32_t type = of_requests || of_messages || g_ascii_strcasecmp(of, "useful") == 0
	                        ? 0
	                        : command_type(stats->trace, "--histogram", of);
	const struct histogram *histogram = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(stats->trace, &model))
		histogram = of_requests   ? histogram_attach_requests(model, by_thread)
		            : of_messages ? histogram_attach_messages(model, by_thread)
		                          : histogram_attach(model, type, by_thread);
	struct table threads = histogram_by_thread(histogram), total = histogram_total(histogram);
	write_tables(stats, &threads, &total);
}

static void write_files(struct stats_request *stats)
{
	enum { MOST_IN_TEXT = 50 };
	struct io_files *files = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(stats->trace, &model))
		files = io_files_attach(model);
	if (files->uses.count > IO_FILES_LIMIT)
		tool_exit(EXIT_FAILURE, "there are more than %d pairs of a thread and a file, which is the limit.",
		          IO_FILES_LIMIT);

	struct table threads, totals;
	size_t more =
		io_files_tabulate(files, stats->format == FORMAT_TEXT ? MOST_IN_TEXT : SIZE_MAX, &threads, &totals);
	write_tables(stats, &threads, &totals);
	if (more)
		fprintf(stats->output.file, "%zu more took less time; --format csv lists all.\n", more);
	if (!labels_type(stats->trace->labels, TYPE_IO_CALL))
		tool_say("POSIX I/O and stdio are recorded only with TRACECC_RECORD=+io.");
}

static void write_matrix(struct stats_request *stats)
{
	struct matrix *matrix = NULL;
	g_autoptr(Model) model = NULL;
	while (pass_needs_visitors(stats->trace, &model))
		matrix = matrix_attach(model, 1);
	if (matrix->pairs.count > PAIR_TOTALS_LIMIT)
		tool_exit(EXIT_FAILURE,
		          "more than %d pairs of tasks communicate, which is the limit; `traceprv report` groups the "
		          "tasks.",
		          PAIR_TOTALS_LIMIT);

	struct table pairs = matrix_pairs(matrix);
	output_table(&stats->output, &pairs, stats->format);
	if (!pairs.count)
		tool_say("%s has no messages.", stats->trace->path);
	else if (stats->format == FORMAT_TEXT)
		matrix_write_square(matrix, stats->output.file);
	table_clear(&pairs);
}

int stats_main(const struct subcommand *command, char **argv)
{
	g_autofree char *by = NULL, *histogram = NULL, *cfg = NULL;
	gboolean matrix = FALSE;
	const GOptionEntry options[] = {
		{"by", 0, 0, G_OPTION_ARG_FILENAME, &by,
	         "state (the default), mpi, region, samples, callers, io, file, or an event type's number or label",
	         "WHAT"},
		{"histogram", 0, 0, G_OPTION_ARG_FILENAME, &histogram,
	         "useful, for the lengths of useful bursts; messages or io, for their sizes; or a counter's number or "
	         "name",
	         "WHAT"},
		{"matrix", 0, 0, G_OPTION_ARG_NONE, &matrix, "Show the messages and bytes between tasks", NULL},
		{"cfg", 0, 0, G_OPTION_ARG_FILENAME, &cfg, "Evaluate this Paraver configuration", "FILE"},
		{0},
	};
	struct command_arguments arguments =
		command_parse(command, argv, TAKES_OUTPUT | TAKES_FORMAT | TAKES_WINDOW, options);
	if (!!by + !!histogram + !!cfg + matrix > 1)
		tool_exit(EXIT_USAGE, "give only one of --by, --histogram, --matrix and --cfg.");

	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	if (!trace)
		return EXIT_FAILURE;
	struct stats_request stats = {trace, arguments.format, command_output(&arguments, NULL),
	                              .times = PAIR_TOTALS_EMPTY, .untraced = PAIR_TOTALS_EMPTY};
	trace_allow_any_order(trace);

	if (cfg)
		cfg_results_write(trace, cfg, stats.format, stats.output.file);
	else if (matrix)
		write_matrix(&stats);
	else if (histogram)
		write_histogram(&stats, histogram);
	else if (by && g_ascii_strcasecmp(by, "file") == 0)
		write_files(&stats);
	else
		write_values(&stats, by ? by : "state");
	map_clear(&stats.times);
	map_clear(&stats.untraced);
	for (guint i = 0; stats.format == FORMAT_TEXT && i < trace->notes->len; i++)
		if (trace_note_warns(trace->notes->pdata[i]))
			paragraph_write(stats.output.file, "Note: ", trace->notes->pdata[i]);
	output_close(&stats.output);
	return trace_status(trace);
}
