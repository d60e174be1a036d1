/* traceprv filter: a trace with fewer tasks, event types, states or messages. */
#include "analyzer/commands/command.h"
#include "analyzer/write/excerpt.h"
#include "events/types.h"

struct type_range {
	uint32_t first, last;
};

struct filter {
	GArray *kept_types, *dropped_types; /* NULL if the option was not given */
	uint64_t shortest_state;
	gboolean drops_messages;
};

static const struct {
	const char *name;
	struct type_range range;
} groups[] = {
	{"mpi", {50000000, 50999999}},
	{"region", {TYPE_USER_FUNCTION, TYPE_USER_FUNCTION}},
	{"region", {TYPE_USER_FUNCTION_LINE, TYPE_USER_FUNCTION_LINE}},
	{"region", {TYPE_THROTTLED_FUNCTION, TYPE_UNTRACED_CALLS}},
	{"openmp", {60000000, TYPE_USER_FUNCTION - 1}},
	{"openmp", {TYPE_PTHREAD_FUNCTION + 1, TYPE_USER_FUNCTION_LINE - 1}},
	{"openmp", {TYPE_PTHREAD_FUNCTION_LINE + 1, 60999999}},
	{"counters", {TYPE_COUNTER_SET, TYPE_USER_TIME - 1}},
	{"counters", {TYPE_HEAP_USED + 1, 49999999}},
	{"callers", {70000000, 80999999}},
	{"samples", {30000000, 32999999}},
};

static void add_types(GArray *ranges, const struct trace *trace, const char *option, const char *word)
{
	guint before = ranges->len;
	for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
		if (g_ascii_strcasecmp(word, groups[i].name) == 0)
			g_array_append_val(ranges, groups[i].range);
	if (ranges->len > before)
		return;

	struct type_range range;
	if (!command_range(word, &range.first, &range.last))
		range.first = range.last = trace_find_type(trace, option, word);
	g_array_append_val(ranges, range);
}

static GArray *parse_types(const struct trace *trace, const char *option, const char *list)
{
	if (!list)
		return NULL;
	GArray *ranges = g_array_new(FALSE, FALSE, sizeof(struct type_range));
	struct type_range whole;
	if (labels_find_type(trace->labels, list, &whole.first) && strchr(list, ',')) {
		whole.last = whole.first;
		return g_array_append_val(ranges, whole);
	}
	g_auto(GStrv) words = g_strsplit(list, ",", 0);
	for (char **word = words; *word; word++)
		add_types(ranges, trace, option, g_strstrip(*word));
	return ranges;
}

static bool *parse_tasks(const struct trace *trace, const char *list)
{
	if (!list)
		return NULL;
	bool *kept = g_new0(bool, trace->task_count);
	g_auto(GStrv) words = g_strsplit(*list ? list : ",", ",", 0);
	for (char **word = words; *word; word++) {
		uint32_t first, last;
		if (!command_range(*word, &first, &last) || !first || last > trace->task_count)
			command_refuse("--tasks '%s' is not a task or a range of them; %s has tasks 1-%u (rank + 1).",
			               *word, trace->path, trace->task_count);
		while (first <= last)
			kept[first++ - 1] = true;
	}
	return kept;
}

static bool contains(const GArray *ranges, uint32_t type)
{
	for (guint i = 0; i < ranges->len; i++)
		if (type >= g_array_index(ranges, struct type_range, i).first &&
		    type <= g_array_index(ranges, struct type_range, i).last)
			return true;
	return false;
}

static bool keeps(const void *context, const struct record *record)
{
	const struct filter *filter = context;
	if (record->kind == RECORD_STATE)
		return record->end - record->time >= filter->shortest_state;
	if (record->kind == RECORD_MESSAGE)
		return !filter->drops_messages;
	return (!filter->kept_types || contains(filter->kept_types, record->type)) &&
	       !(filter->dropped_types && contains(filter->dropped_types, record->type));
}

static void describe(GString *note, const char *what, const char *value)
{
	if (value)
		g_string_append_printf(note, "; %s%s", what, value);
}

int filter_main(const struct command *command, char **argv)
{
	g_autofree char *tasks = NULL, *types = NULL, *dropped_types = NULL, *shortest = NULL;
	struct filter filter = {0};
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
	AUTO_ARGUMENTS arguments = command_parse(command, argv, TAKES_OUTPUT, options);
	if (!tasks && !types && !dropped_types && !shortest && !filter.drops_messages)
		command_refuse("say what to keep or leave out; `traceprv filter --help` lists the options.");
	filter.shortest_state = command_time("--min-state", shortest, 0);
	g_autoptr(Trace) trace = trace_open(arguments.operands[0], WHOLE_TRACE);
	if (!trace)
		return EXIT_FAILURE;

	g_autofree char *path = excerpt_path(trace, arguments.output, ".filtered"),
			*name = g_path_get_basename(trace->path);
	g_autofree bool *kept_tasks = parse_tasks(trace, tasks);
	g_autoptr(GArray) kept_ranges = parse_types(trace, "--types", types);
	g_autoptr(GArray) dropped_ranges = parse_types(trace, "--drop-types", dropped_types);
	filter.kept_types = kept_ranges;
	filter.dropped_types = dropped_ranges;

	g_autoptr(GString) note = g_string_new(NULL);
	g_string_printf(note, "filtered from %s", name);
	describe(note, "only its tasks ", tasks);
	describe(note, "only the event types ", types);
	describe(note, "without the event types ", dropped_types);
	describe(note, "without the states, which now read as Idle, shorter than ", shortest);
	describe(note, "without ", filter.drops_messages ? "messages" : NULL);
	return excerpt_write(trace, &(struct excerpt){path, note->str, kept_tasks, keeps, &filter});
}
