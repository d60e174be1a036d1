/* view.h: the options of traceprv view, which its server parses too. */
#ifndef ANALYZER_COMMANDS_VIEW_H
#define ANALYZER_COMMANDS_VIEW_H

#include "analyzer/commands/command.h"
#include "analyzer/report/sources.h"

struct viewer_options {
	struct command_arguments arguments; /* the page opens at their window */
	char **configurations;              /* may be NULL */
	uint16_t port;                      /* 0 for any */
	gboolean no_browser;
	struct sources sources;
};

struct viewer_options viewer_options_parse(const struct subcommand *command, char **argv);
void viewer_options_clear(struct viewer_options *options);

#endif
