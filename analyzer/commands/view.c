/* traceprv view: the report's page, exact at every zoom. */
#include "analyzer/commands/view.h"

struct viewer_options viewer_options_parse(const struct subcommand *command, char **argv)
{
	struct viewer_options options = {0};
	int port = 0;
	const GOptionEntry entries[] = {
		{"cfg", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.configurations,
	         "Show the timeline of this Paraver configuration; may be repeated", "FILE"},
		{"no-browser", 0, 0, G_OPTION_ARG_NONE, &options.no_browser, "Only print the address", NULL},
		{"port", 0, 0, G_OPTION_ARG_INT, &port, "Listen on this port, and not on any free one", "N"},
		SOURCES_OPTIONS(options.sources),
		{0},
	};
	options.arguments = command_parse(command, argv, TAKES_WINDOW, entries);
	if (port < 0 || port > UINT16_MAX)
		tool_exit(EXIT_USAGE, "--port %d is not between 0 and 65535.", port);
	options.port = (uint16_t)port;
	return options;
}

void viewer_options_clear(struct viewer_options *options)
{
	g_strfreev(options->configurations);
	g_strfreev(options->sources.folders);
}

int view_main(const struct subcommand *command, char **argv)
{
	struct viewer_options options = viewer_options_parse(command, argv);
	viewer_options_clear(&options);
	return command_become("view-server", argv, "If Tracecc was built without libmicrohttpd, use traceprv report.");
}
