/* traceprv: picks the subcommand. */
#include <locale.h>
#include <string.h>

#include "analyzer/commands/command.h"

static const struct subcommand commands[] = {
	{"merge", merge_main, "SPOOL...", "Make the trace of a run whose spool was left, or that was killed"},
	{"hang", hang_main, "SPOOL", "Say who waits for whom, in a job that is running or was killed"},
	{"report", report_main, "TRACE...", "Write one HTML page with the timeline, the efficiencies and the profile"},
	{"view", view_main, "TRACE", "Serve that page to a browser, exact at every zoom on a trace of any size"},
	{"efficiency", efficiency_main, "TRACE...", "Give the POP efficiencies, and name the largest losses"},
	{"path", path_main, "TRACE", "Show the critical path, by region, call and rank"},
	{"whatif", whatif_main, "TRACE", "Predict the runtime with faster or balanced regions, or on another network"},
	{"iterations", iterations_main, "TRACE", "Find the run's loops: their count, period, drift and odd iterations"},
	{"compare", compare_main, "A... [vs] B...", "Say what changed between runs, and fail if they got slower"},
	{"stats", stats_main, "TRACE", "Count and time the states, MPI calls, regions or events of each thread"},
	{"profile", profile_main, "TRACE", "Show where the time went, by function, call path, MPI call and kernel"},
	{"cut", cut_main, "TRACE", "Write a window of a trace as a new trace"},
	{"filter", filter_main, "TRACE", "Write a trace with fewer tasks, event types or states"},
	{"export", export_main, "TRACE", "Write JSON for Perfetto, or OTF2 for Vampir and Scalasca"},
	{"check", check_main, "TRACE...", "Name every rule of the Paraver format that a trace breaks"},
	{"settings", settings_main, "", "List the TRACECC_ settings and their present values"},
};

static void print_usage(FILE *file)
{
	fputs("Usage: traceprv SUBCOMMAND [OPTION...] [TRACE...]\n\nWorks on Paraver traces, plain or gzipped.\n\n",
	      file);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(file, "  %-12s%s\n", commands[i].name, commands[i].summary);
	fputs("\n`traceprv SUBCOMMAND --help` lists a subcommand's options; `traceprv --version` gives the version.\n",
	      file);
}

int main(int argc, char **argv)
{
	tool_name = "traceprv";
	setlocale(LC_CTYPE, "");
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (strcmp(argv[1], commands[i].name) == 0)
			return commands[i].run(&commands[i], argv + 1);

	if (strcmp(argv[1], "--version") == 0) {
		puts(COMMAND_VERSION);
	} else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
		print_usage(stdout);
	} else {
		tool_say("there is no subcommand '%s'; `traceprv --help` lists them.", argv[1]);
		return EXIT_USAGE;
	}
	return EXIT_SUCCESS;
}
