/* toolchain.h: the user's compiler, and where Tracecc and MPI are. */
#ifndef INSTRUMENTER_DRIVER_TOOLCHAIN_H
#define INSTRUMENTER_DRIVER_TOOLCHAIN_H

#include "instrumenter/driver/command.h"

struct toolchain {
	enum language language;
	GPtrArray *compiler; /* one word or more, as in "ccache gcc" */
	char *prefix;
	bool brings_mpi;
};

bool toolchain_find(struct toolchain *toolchain, enum language language, GError **error);
void toolchain_clear(struct toolchain *toolchain);

/* Returns a new command line that starts with the compiler. */
GPtrArray *toolchain_command(const struct toolchain *toolchain);

/* Runs the compiler, and returns what it prints for --version; empty if that fails. */
char *toolchain_version(const struct toolchain *toolchain);

/* Adds what lets a source find our headers and MPI's. It belongs after the user's arguments, which take precedence. */
void toolchain_add_headers(const struct toolchain *toolchain, enum language language, GPtrArray *words);

/* Adds the options by which MPI's own wrapper makes gfortran accept more. They go before the user's arguments. */
void toolchain_add_leniency(const struct toolchain *toolchain, GPtrArray *words);

/* Returns the paths of the MPI libraries that the runtime was built for, the C library last. */
GPtrArray *toolchain_mpi_libraries(void);

#endif
