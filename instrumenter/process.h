/* process.h: running other programs, and the private folder that they work in. */
#ifndef INSTRUMENTER_PROCESS_H
#define INSTRUMENTER_PROCESS_H

#include "instrumenter/problem.h"

/* An argument vector that owns its words. */
GPtrArray *words_new(void);
void words_add(GPtrArray *words, ...) G_GNUC_NULL_TERMINATED;
void words_add_all(GPtrArray *words, const GPtrArray *more);

/* Files for a program's standard streams; NULL leaves it ours. */
struct redirection {
	const char *input, *output, *errors;
};

void process_set_verbose(bool verbose);

/* Returns the exit status as a shell would give it; 127, and `error`, if the program could not be started. */
int process_run(const GPtrArray *words, struct redirection redirection, GError **error);

/* Like process_run, but says why a program could not be started. */
int process_run_aloud(const GPtrArray *words, struct redirection redirection);

/* Returns what a program that succeeds prints, without surrounding space; else NULL. */
char *process_ask(const GPtrArray *words);

/* Returns a path in the private folder, which is made on first use. The wrapper ends if it cannot be. */
char *process_scratch(const char *name);

/* Writes a file; a `size` of -1 takes a string. */
bool process_write(const char *path, const char *content, gssize size, GError **error);

/* Removes the private folder, then dies of the signal that interrupted the wrapper, if one did. */
void process_finish(void);

#endif
