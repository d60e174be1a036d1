/* jump_wrappers.c: what the linker's --wrap puts in the place of the C library's jumps, in each program and library. */
#define STAND_IN(result, name, parameters) \
	result __real_##name parameters;   \
	__attribute__((weak, no_instrument_function, no_profile_instrument_function)) result __wrap_##name parameters
#define REAL(name) __real_##name

#include "runtime/functions/jump_points.h"
