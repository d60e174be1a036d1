/* jump_interceptors.c: libtracecc-switches.so, which tracerun puts before the C library's jumps. It comes after the
 * library that intercepts vfork, so intercept_find, which searches from there, would find these very functions. */
#include <dlfcn.h>

#include "runtime/core/api.h"

#define STAND_IN(result, name, parameters)                                   \
	static result(*_Atomic next_##name) parameters;                      \
	__attribute__((constructor, noinline)) static void find_##name(void) \
	{                                                                    \
		next_##name = (result(*) parameters)dlsym(RTLD_NEXT, #name); \
	}                                                                    \
	PUBLIC result wrap_##name parameters __asm__(#name);                 \
	__attribute__((no_profile_instrument_function)) result wrap_##name parameters
#define REAL(name) (LIKELY(next_##name) ? next_##name : (find_##name(), next_##name))

#include "runtime/functions/jump_points.h"
