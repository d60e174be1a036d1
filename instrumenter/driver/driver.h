/* driver.h: one call of a wrapper, from its arguments to its exit status. */
#ifndef INSTRUMENTER_DRIVER_DRIVER_H
#define INSTRUMENTER_DRIVER_DRIVER_H

#include "instrumenter/driver/options.h"
#include "instrumenter/driver/toolchain.h"

struct driver {
	struct options options;
	struct toolchain toolchain;
	struct command command;
};

int driver_run(enum language language, char **arguments);

#endif
