/* options.h: the wrappers' own options, which all start with --trace-. */
#ifndef INSTRUMENTER_COMMAND_OPTIONS_H
#define INSTRUMENTER_COMMAND_OPTIONS_H

#include "instrumenter/command/filter.h"

enum function_choice { FUNCTIONS_NONE, FUNCTIONS_WORTH_SEEING, FUNCTIONS_ALL };

struct wrapper_options {
	enum function_choice functions;
	GArray *filter; /* the rules of --trace-filter, or NULL */
	bool atomics, strict, keep, verbose, help;
};

/* Reads TRACECC_FLAGS and `arguments`, with their @files. Returns the words for the compiler, or NULL on failure. */
GPtrArray *options_parse(struct wrapper_options *options, char **arguments, GError **error);

void options_print_help(void);

#endif
