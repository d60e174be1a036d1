/* toolchain.h: the user's compiler, and where Tracecc and MPI are. */
#ifndef INSTRUMENTER_COMMAND_TOOLCHAIN_H
#define INSTRUMENTER_COMMAND_TOOLCHAIN_H

#include "instrumenter/command/command.h"

/* The MPI that a command is for. The lists are empty where the compiler or the command brings them. */
struct chosen_mpi {
	char *interface;                        /* NULL if unknown; settings/mpi_layer.h */
	char *archive;                          /* its layer's, or NULL: the runtime then loads a layer */
	GPtrArray *c_headers, *fortran_headers; /* as options */
	GPtrArray *gfortran_options;            /* such as -fallow-argument-mismatch */
	GPtrArray *libraries;                   /* with any run path */
	struct command_line shown; /* what its compiler for the wrapper's language adds; may be all zeros */
};

struct toolchain {
	enum source_language language;
	GPtrArray *compiler; /* one word or more, as in "ccache gcc" */
	char *prefix;        /* where Tracecc is installed */
	bool brings_mpi;     /* the compiler is an MPI wrapper, such as mpicc */
	struct chosen_mpi mpi;
	char *modules; /* the folder of Tracecc's Fortran modules, if the installed ones do not suit */
};

bool toolchain_find(struct toolchain *toolchain, enum source_language language, GError **error);

/* Returns a new command line that starts with the compiler. */
GPtrArray *toolchain_command(const struct toolchain *toolchain);

/* Runs the compiler with one option. Returns what it prints, or NULL if it fails. */
char *toolchain_ask(const struct toolchain *toolchain, const char *option);

/* Adds the options that find Tracecc's and MPI's headers. Call it after adding the user's, which take precedence. */
void toolchain_add_headers(const struct toolchain *toolchain, enum source_language language, GPtrArray *words);

#endif
