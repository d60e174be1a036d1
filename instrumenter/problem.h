/* problem.h: what can go wrong, and how it is said. */
#ifndef INSTRUMENTER_PROBLEM_H
#define INSTRUMENTER_PROBLEM_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum problem {
	PROBLEM_MISTAKE, /* the user's to correct: the build stops */
	PROBLEM_FAILURE, /* ours: the file can still be compiled untraced */
};

/* Sets `error`, unless it is set already. Returns false. */
bool problem_set(GError **error, enum problem kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Prints a line on standard error, after the wrapper's name. */
void problem_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
