/* subprocess.h: runs other programs, and passes on to them the signals that would end the wrapper. */
#ifndef INSTRUMENTER_SUBPROCESS_H
#define INSTRUMENTER_SUBPROCESS_H

#include "instrumenter/file.h"
#include "instrumenter/list.h"
#include "tools-common/tool.h"

/* Files for a program's standard streams; with NULL the program shares the wrapper's stream. */
struct redirection {
	const char *input, *output, *errors;
};

/* Call it first. From then on a signal lets the wrapper remove its temporary files. `verbose` prints each command. */
void subprocess_start(bool verbose);

/* Returns the exit status as a shell would give it. If the program cannot be started, returns 127 and sets `error`. */
int subprocess_run(const GPtrArray *words, struct redirection redirection, GError **error);

/* Like subprocess_run, but says why a program could not be started. */
int subprocess_run_aloud(const GPtrArray *words, struct redirection redirection);

/* Returns a program's output without surrounding space, or NULL if the program fails. Frees `words`. */
char *subprocess_output(GPtrArray *words);

/* Removes the temporary files, then dies of the signal that interrupted the wrapper, if one did. */
void subprocess_finish(void);

#endif
