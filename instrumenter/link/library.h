/* library.h: the libraries that a command line names. */
#ifndef INSTRUMENTER_LINK_LIBRARY_H
#define INSTRUMENTER_LINK_LIBRARY_H

#include "instrumenter/command/invocation.h"

/* The linker's options in force at an argument, which decide how it takes a library. */
struct library_mode {
	const char *kind, *need; /* NULL: the default */
};

/* Returns NAME for a path that ends in libNAME.so or libNAME.a; else NULL. */
char *library_name_of_file(const char *path);

/* Returns NAME for -lNAME, libNAME.so or libNAME.a; else NULL. */
char *library_name(const struct argument *argument);

/* Returns the file that a library argument of `command` stands for, or NULL. */
char *library_locate(const struct invocation *invocation, const struct command_line *command,
                     const struct argument *library);

struct library_mode library_mode_at(const struct command_line *command, const struct argument *library);

void library_add_run_path(GPtrArray *words, const char *folder);

#endif
