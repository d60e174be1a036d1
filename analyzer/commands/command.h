/* command.h: what the subcommands share: their options and operands. */
#ifndef ANALYZER_COMMANDS_COMMAND_H
#define ANALYZER_COMMANDS_COMMAND_H

#include "analyzer/read/trace.h"
#include "analyzer/write/output.h"
#include "base/ranges.h"

struct subcommand {
	const char *name;
	int (*run)(const struct subcommand *command, char **argv);
	const char *operands; /* "" for none, "NAME" for one, "NAME..." for one or more */
	const char *summary;
};

int check_main(const struct subcommand *command, char **argv);
int merge_main(const struct subcommand *command, char **argv);
int profile_main(const struct subcommand *command, char **argv);
int stats_main(const struct subcommand *command, char **argv);
int efficiency_main(const struct subcommand *command, char **argv);
int hang_main(const struct subcommand *command, char **argv);
int compare_main(const struct subcommand *command, char **argv);
int iterations_main(const struct subcommand *command, char **argv);
int path_main(const struct subcommand *command, char **argv);
int whatif_main(const struct subcommand *command, char **argv);
int report_main(const struct subcommand *command, char **argv);
int view_main(const struct subcommand *command, char **argv);
int cut_main(const struct subcommand *command, char **argv);
int filter_main(const struct subcommand *command, char **argv);
int export_main(const struct subcommand *command, char **argv);
int settings_main(const struct subcommand *command, char **argv);

/* The work of merge_main, on the ranks of a transport, or on threads if that is NULL. */
struct transport;
int merge_spool(const struct subcommand *command, char **argv, struct transport *transport);

/* The options that several subcommands take. */
enum {
	TAKES_OUTPUT = 1 << 0,
	TAKES_FORMAT = 1 << 1,
	TAKES_WINDOW = 1 << 2,
	TAKES_WHOLE = 1 << 3,
	TAKES_MARKDOWN = 1 << 4
};

struct command_arguments {
	char **operands;
	char *output; /* NULL if there was no -o */
	enum format format;
	struct time_window window; /* ends at UINT64_MAX if there was no --to */
	struct range iterations;   /* starts at 0 if there was no --iterations */
	gboolean whole;            /* unless it is set, a subcommand that takes --whole calls start_up_skip */
};

/* Parses the shared options in `takes`, and the subcommand's `own` options, which may be NULL.
 * The result lasts until the next call. Exits after --help, --version or an error. */
struct command_arguments command_parse(const struct subcommand *command, char **argv, unsigned takes,
                                       const GOptionEntry *own);

static inline bool command_has_window(const struct command_arguments *arguments)
{
	return arguments->window.from || arguments->window.to != UINT64_MAX || arguments->iterations.first;
}

/* Opens a trace with the window that the arguments give. NULL after saying why it cannot. */
struct trace *command_open(const struct command_arguments *arguments, const char *path);

/* Opens the file that -o names, or else the one with the trace's name and this suffix; standard output if that is NULL. */
struct output_file command_output(const struct command_arguments *arguments, const char *suffix);

/* Runs a program of libexec/tracecc in place of this one. Such a program has a library that traceprv does not depend on, so
 * that traceprv runs on compute nodes that lack it. Returns the exit status only if it cannot, after giving the advice. */
int command_become(const char *name, char **argv, const char *advice);

/* An option's value as a time; `absent` if `text` is NULL. Exits if it is not a time. */
uint64_t command_time(const char *option, const char *text, uint64_t absent);

/* The index of an option's value among the NULL-terminated choices; 0 if `text` is NULL. Exits if it is not there. */
unsigned command_choice(const char *option, const char *text, const char *const *choices);

/* An option's value as an event type, from its number or its label. Exits if it is neither. */
uint32_t command_type(const struct trace *trace, const char *option, const char *text);

/* The option --scaling, and its text as an enum scaling. */
#define COMMAND_SCALING_OPTION(text)                                                       \
	{                                                                                  \
		"scaling", 0, 0, G_OPTION_ARG_STRING, &(text),                             \
			"How several traces compare: strong (the default) or weak", "KIND" \
	}
#define COMMAND_SCALING(text) command_choice("--scaling", text, (const char *const[]){"strong", "weak", NULL})

#define COMMAND_VERSION "traceprv (Tracecc) " TRACECC_VERSION

#endif
