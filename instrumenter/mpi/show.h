/* show.h: answers the options with which build systems ask an mpicc for its MPI, such as -show and --showme:link. */
#ifndef INSTRUMENTER_MPI_SHOW_H
#define INSTRUMENTER_MPI_SHOW_H

#include "instrumenter/command/invocation.h"

/* Whether the command has such an option, and the compiler is not one that answers it. */
bool show_is_asked(const struct invocation *invocation);

/* Prints the answer, for the chosen MPI. It has none of Tracecc's options, which only the wrappers can add. */
void show_print(const struct invocation *invocation);

#endif
