/* command.h: what the subcommands share: their options, messages and exit statuses. */
#ifndef ANALYZER_COMMANDS_COMMAND_H
#define ANALYZER_COMMANDS_COMMAND_H

#include <glib.h>
#include <stdint.h>
#include <stdlib.h>

#include "analyzer/model/window.h"
#include "base/table.h"

/* EXIT_FAILURE is for a file that cannot be read or written, or is damaged. */
enum { EXIT_USAGE = 2 };

struct command {
	const char *name;
	int (*run)(const struct command *command, char **argv);
	const char *operands; /* "" for none, "NAME" for one, "NAME..." for one or more */
	const char *summary;
};

int check_main(const struct command *command, char **argv);
int merge_main(const struct command *command, char **argv);
int profile_main(const struct command *command, char **argv);
int stats_main(const struct command *command, char **argv);
int efficiency_main(const struct command *command, char **argv);
int report_main(const struct command *command, char **argv);
int cut_main(const struct command *command, char **argv);
int filter_main(const struct command *command, char **argv);
int export_main(const struct command *command, char **argv);
int settings_main(const struct command *command, char **argv);

/* The options that several subcommands take. */
enum { TAKES_OUTPUT = 1 << 0, TAKES_FORMAT = 1 << 1, TAKES_WINDOW = 1 << 2 };

struct arguments {
	char **operands;
	char *output; /* NULL if there was no -o */
	enum format format;
	struct window window; /* ends at UINT64_MAX if there was no --to */
};

/* Parses the shared options in `takes` and the subcommand's own, which may be NULL.
 * Exits after --help and --version, and after saying what is wrong with the command line. */
struct arguments command_parse(const struct command *command, char **argv, unsigned takes, const GOptionEntry *own);

void arguments_clear(struct arguments *arguments);
#define AUTO_ARGUMENTS __attribute__((cleanup(arguments_clear))) struct arguments

/* An option's value as a time; `absent` if `text` is NULL. Exits if it is not a time. */
uint64_t command_time(const char *option, const char *text, uint64_t absent);

/* The place of an option's value among the NULL-terminated choices; 0 if `text` is NULL. Exits if it is not there. */
unsigned command_choice(const char *option, const char *text, const char *const *choices);

/* "N" or "N-M", each up to 2^32-1. */
bool command_range(const char *text, uint32_t *first, uint32_t *last);

/* One line on standard error, after "traceprv: ". */
void command_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Says that, and exits with EXIT_USAGE. */
G_NORETURN void command_refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);

void command_print_version(void);

#endif
