/* traceprv filter: a trace with fewer tasks, event types, states or messages. */
#include "analyzer/commands/command.h"
#include "analyzer/read/labels.h"
#include "analyzer/read/trace_file.h"
#include "analyzer/write/excerpt.h"
#include "base/ranges.h"

struct type_set {
	uint32_t families; /* one bit for each */
	GArray *ranges;
};

struct filter_rules {
	struct type_set kept, dropped; /* without `ranges` if the option was not given */
	uint64_t shortest_state;
	gboolean drops_messages;
};

static void add_types(struct type_set *set, const struct trace *trace, const char *option, const char *word)
{
	static const char *const families[] = {
		[FAMILY_MPI] = "mpi",           [FAMILY_REGION] = "region",   [FAMILY_OPENMP] = "openmp",
		[FAMILY_COUNTERS] = "counters", [FAMILY_CALLERS] = "callers", [FAMILY_SAMPLES] = "samples"};
	for (size_t family = 0; family < G_N_ELEMENTS(families); family++) {
		if (families[family] && g_ascii_strcasecmp(word, families[family]) == 0) {
			set->families |= 1U << family;
			return;
		}
	}
	struct range range;
	if (!range_parse(word, 0, UINT32_MAX, &range))
		range.first = range.last = command_type(trace, option, word);
	g_array_append_val(set->ranges, range);
}

static struct type_set parse_types(const struct trace *trace, const char *option, const char *list)
{
	if (!list)
		return (struct type_set){0};
	struct type_set set = {.ranges = g_array_new(FALSE, FALSE, sizeof(struct range))};
	/* A label may have commas of its own. */
	uint32_t type;
	g_auto(GStrv) words = g_strsplit(list, ",", labels_find_type(trace->labels, list, &type) ? 1 : 0);
	for (char **word = words; *word; word++)
		add_types(&set, trace, option, g_strstrip(*word));
	return set;
}

static bool *parse_tasks(const struct trace *trace, const char *list)
{
	bool *kept = list ? g_new0(bool, trace->task_count) : NULL;
	for (const char *word; (word = list);) {
		struct range tasks;
		if (!range_parse_next(&list, 1, trace->task_count, &tasks))
			tool_exit(EXIT_USAGE,
			          "--tasks '%.*s' is not a task or a range of them; %s has tasks 1-%u (rank + 1).",
			          (int)strcspn(word, ","), word, trace->path, trace->task_count);
		while (tasks.first <= tasks.last)
			kept[tasks.first++ - 1] = true;
	}
	return kept;
}

static bool contains(const struct type_set *set, uint32_t type)
{
	for (guint i = 0; i < set->ranges->len; i++)
		if (type >= g_array_index(set->ranges, struct range, i).first &&
		    type <= g_array_index(set->ranges, struct range, i).last)
			return true;
	return set->families >> type_traits(type).family & 1;
}

static bool keeps(const void *context, const struct trace_record *record)
{
	const struct filter_rules *filter = context;
	if (record->kind == RECORD_STATE)
		return record->end - record->time >= filter->shortest_state;
	if (record->kind == RECORD_MESSAGE)
		return !filter->drops_messages;
	return (!filter->kept.ranges || contains(&filter->kept, record->type)) &&
	       !(filter->dropped.ranges && contains(&filter->dropped, record->type));
}

static void describe(GString *note, const char *what, const char *value)
{
	if (value)
		g_string_append_printf(note, "; %s%s", what, value);
}

int filter_main(const struct subcommand *command, char **argv)
{
	g_autofree char *tasks = NULL, *types = NULL, *dropped_types = NULL, *shortest = NULL;
	struct filter_rules filter = {0};
	const GOptionEntry options[] = {
		{"tasks", 0, 0, G_OPTION_ARG_STRING, &tasks, "Keep only these tasks, counted from 1, such as 1,5-8",
	         "LIST"},
		{"types", 0, 0, G_OPTION_ARG_FILENAME, &types,
	         "Keep only these event types: numbers, ranges, labels, mpi, openmp, region, counters, callers, "
	         "samples",
	         "LIST"},
		{"drop-types", 0, 0, G_OPTION_ARG_FILENAME, &dropped_types, "Leave out these event types", "LIST"},
		{"min-state", 0, 0, G_OPTION_ARG_STRING, &shortest, "Leave out states shorter than this, such as 10us",
	         "TIME"},
		{"drop-messages", 0, 0, G_OPTION_ARG_NONE, &filter.drops_messages, "Leave out the messages", NULL},
		{0},
	};
	struct command_arguments arguments = command_parse(command, argv, TAKES_OUTPUT | TAKES_WINDOW, options);
	if (!tasks && !types && !dropped_types && !shortest && !filter.drops_messages)
		tool_exit(EXIT_USAGE, "say what to keep or leave out; `traceprv filter --help` lists the options.");
	filter.shortest_state = command_time("--min-state", shortest, 0);
	g_autoptr(Trace) trace = command_open(&arguments, arguments.operands[0]);
	if (!trace)
		return EXIT_FAILURE;

	g_autofree char *path = excerpt_path(trace, arguments.output, ".filtered"),
			*name = g_path_get_basename(trace->path);
	g_autofree bool *kept_tasks = parse_tasks(trace, tasks);
	filter.kept = parse_types(trace, "--types", types);
	filter.dropped = parse_types(trace, "--drop-types", dropped_types);
	G_GNUC_UNUSED g_autoptr(GArray) kept_ranges = filter.kept.ranges, dropped_ranges = filter.dropped.ranges;

	g_autoptr(GString) note = g_string_new(NULL);
	g_string_printf(note, "filtered from %s", name);
	if (command_has_window(&arguments))
		g_string_append_printf(
			note, ", starting at %" G_GUINT64_FORMAT " ns; messages that cross either end are left out",
			trace->window.from);
	describe(note, "only its tasks ", tasks);
	describe(note, "only the event types ", types);
	describe(note, "without the event types ", dropped_types);
	describe(note, "without the states, which now read as Idle, shorter than ", shortest);
	describe(note, "without ", filter.drops_messages ? "messages" : NULL);
	return excerpt_write(trace, &(struct excerpt){path, note->str, kept_tasks, keeps, &filter});
}
