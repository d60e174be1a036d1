/* invocation.h: one call of a wrapper: its own options, the compiler, and the arguments for the compiler. */
#ifndef INSTRUMENTER_COMMAND_INVOCATION_H
#define INSTRUMENTER_COMMAND_INVOCATION_H

#include "instrumenter/command/options.h"
#include "instrumenter/command/toolchain.h"

struct invocation {
	struct wrapper_options options;
	struct toolchain toolchain;
	struct command_line command;
};

#endif
