#include "analyzer/commands/command.h"

#include <errno.h>
#include <unistd.h>

#include "analyzer/analyses/loops/loops.h"
#include "analyzer/read/labels.h"
#include "analyzer/read/trace_file.h"
#include "base/ranges.h"
#include "base/units.h"
#include "tools-common/intern.h"

uint64_t command_time(const char *option, const char *text, uint64_t absent)
{
	uint64_t time = absent;
	if (text && !units_parse_time(text, &time))
		tool_exit(EXIT_USAGE, "%s '%s' is not a time: it takes " UNITS_TIME_FORMS ".", option, text);
	return time;
}

unsigned command_choice(const char *option, const char *text, const char *const *choices)
{
	for (unsigned i = 0; choices[i]; i++)
		if (!text || g_ascii_strcasecmp(text, choices[i]) == 0)
			return i;
	tool_exit(EXIT_USAGE, "%s '%s' is not one of %s.", option, text, g_strjoinv(", ", (char **)choices));
}

uint32_t command_type(const struct trace *trace, const char *option, const char *text)
{
	struct range range;
	uint32_t type;
	if (range_parse(text, 0, UINT32_MAX, &range) && range.first == range.last)
		return (uint32_t)range.first;
	if (!labels_find_type(trace->labels, text, &type))
		tool_exit(EXIT_USAGE, "%s '%s' is neither a word that --help lists nor an event type's number, and %s.",
		          option, text,
		          trace->has_pcf ? "no type in the .pcf has that label"
		                         : "there is no .pcf to look labels up in");
	return type;
}

static void check_operands(const struct subcommand *command, char **operands)
{
	guint count = g_strv_length(operands);
	guint least = *command->operands ? 1 : 0, most = g_str_has_suffix(command->operands, "...") ? G_MAXUINT : least;
	if (count < least)
		tool_exit(EXIT_USAGE, "an operand is missing: traceprv %s [OPTION...] %s", command->name,
		          command->operands);
	if (count > most)
		tool_exit(EXIT_USAGE, "'%s' is one operand too many: traceprv %s [OPTION...] %s", operands[most],
		          command->name, command->operands);
}

struct command_arguments command_parse(const struct subcommand *command, char **argv, unsigned takes,
                                       const GOptionEntry *own)
{
	const char *const formats[] = {"text", "csv", "json", takes & TAKES_MARKDOWN ? "markdown" : NULL, NULL};
	static struct command_arguments arguments;
	g_clear_pointer(&arguments.operands, g_strfreev);
	g_clear_pointer(&arguments.output, g_free);
	arguments.whole = FALSE;
	g_autofree char *format = NULL, *from = NULL, *to = NULL, *iterations = NULL;
	gboolean version = FALSE;
	const struct {
		unsigned needs;
		GOptionEntry entries[2];
	} shared[] = {
		{TAKES_WINDOW,
	         {{"from", 0, 0, G_OPTION_ARG_STRING, &from, "Start at this time, such as 1.5s", "TIME"}}},
		{TAKES_WINDOW, {{"to", 0, 0, G_OPTION_ARG_STRING, &to, "End at this time", "TIME"}}},
		{TAKES_WINDOW,
	         {{"iterations", 0, 0, G_OPTION_ARG_STRING, &iterations,
	           "Take these iterations of the main loop, such as 3-5", "RANGE"}}},
		{TAKES_WHOLE,
	         {{"whole", 0, 0, G_OPTION_ARG_NONE, &arguments.whole, "Do not leave MPI_Init and MPI_Finalize out",
	           NULL}}},
		{TAKES_FORMAT,
	         {{"format", 0, 0, G_OPTION_ARG_STRING, &format,
	           takes & TAKES_MARKDOWN ? "text (the default), csv, json or markdown"
	                                  : "text (the default), csv or json",
	           "FORMAT"}}},
		{TAKES_OUTPUT,
	         {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments.output, "Write to this file", "FILE"}}},
		{0, {{"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version", NULL}}},
		{0, {{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments.operands, NULL, NULL}}},
	};

	g_autofree char *name = g_strconcat("traceprv ", command->name, NULL);
	g_set_prgname(name);
	g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
	g_option_context_set_summary(context, command->summary);
	if (own)
		g_option_context_add_main_entries(context, own, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
		if ((shared[i].needs & takes) == shared[i].needs)
			g_option_context_add_main_entries(context, shared[i].entries, NULL);

	g_auto(GStrv) words = g_strdupv(argv);
	GError *error = NULL;
	if (!g_option_context_parse_strv(context, &words, &error))
		tool_exit(EXIT_USAGE, "%s; `%s --help` lists the options.", error->message, name);
	if (version) {
		puts(COMMAND_VERSION);
		exit(EXIT_SUCCESS);
	}
	if (!arguments.operands)
		arguments.operands = g_new0(char *, 1);
	check_operands(command, arguments.operands);

	arguments.format = command_choice("--format", format, formats);
	arguments.window = (struct time_window){command_time("--from", from, 0), command_time("--to", to, UINT64_MAX)};
	if (arguments.window.from >= arguments.window.to)
		tool_exit(EXIT_USAGE, "--to must be later than --from.");
	arguments.iterations.first = 0;
	if (iterations && !range_parse(iterations, 1, UINT64_MAX - 1, &arguments.iterations))
		tool_exit(EXIT_USAGE,
		          "--iterations '%s' is not an iteration or a range of them, such as 3-5; the first is 1.",
		          iterations);
	return arguments;
}

/* --from and --to say where the loop is looked for. */
struct trace *command_open(const struct command_arguments *arguments, const char *path)
{
	struct range wanted = arguments->iterations;
	g_autoptr(Trace) trace = trace_file_open(path, arguments->window);
	if (!trace || !wanted.first)
		return g_steal_pointer(&trace);
	g_autoptr(Model) model = NULL;
	struct loops loops = loops_read(trace, &model);
	if (!loops.count)
		tool_say("%s has no loop, so --iterations names no window; use --from and --to.", path);
	else if (wanted.last > loops.items->iterations)
		tool_say("the main loop of %s has only %" G_GUINT64_FORMAT " iterations.", path,
		         loops.items->iterations);
	else
		trace->window = loops_window(&loops, loops.items, wanted.first, wanted.last);
	return loops.count && wanted.last <= loops.items->iterations ? g_steal_pointer(&trace) : NULL;
}

int command_become(const char *name, char **argv, const char *advice)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *program = g_canonicalize_filename(intern_format("../../libexec/tracecc/%s", name), self);
	execv(program, argv);
	tool_say("%s: %s. %s", program, g_strerror(errno), advice);
	return EXIT_FAILURE;
}

struct output_file command_output(const struct command_arguments *arguments, const char *suffix)
{
	g_autofree char *usual = suffix ? trace_sibling(arguments->operands[0], suffix) : NULL;
	return output_open(arguments->output ? arguments->output : intern_text(usual), arguments->operands);
}
