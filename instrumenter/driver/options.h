/* options.h: the wrappers' own options, which all start with --trace-. */
#ifndef INSTRUMENTER_DRIVER_OPTIONS_H
#define INSTRUMENTER_DRIVER_OPTIONS_H

#include "instrumenter/functions/filter.h"

enum function_choice { FUNCTIONS_NONE, FUNCTIONS_WORTH_SEEING, FUNCTIONS_ALL };

struct options {
	enum function_choice functions;
	GArray *filter; /* NULL without one */
	bool atomics, strict, keep, verbose, help;
};

/* Reads TRACECC_FLAGS and `arguments`, with their @files. Returns the words that are the compiler's, or NULL. */
GPtrArray *options_parse(struct options *options, char **arguments, GError **error);

void options_print_help(void);

#endif
