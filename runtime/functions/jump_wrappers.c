/* jump_wrappers.c: what the linker's --wrap puts in the place of setjmp and longjmp, in each program and library.
 * setjmp must be reached by a tail call, so that it saves its caller's registers and not ours. */
#include "runtime/functions/jumps.h"

#define WRAPPER __attribute__((weak, no_instrument_function, no_profile_instrument_function))

#define WRAP(name, notice)                                    \
	int __real_##name(void *buffer, int argument);        \
	WRAPPER int __wrap_##name(void *buffer, int argument) \
	{                                                     \
		notice(buffer);                               \
		return __real_##name(buffer, argument);       \
	}                                                     \
	_Static_assert(1, "takes a semicolon")

WRAP(_setjmp, tracecc_before_setjmp);
WRAP(__sigsetjmp, tracecc_before_setjmp);
WRAP(longjmp, tracecc_before_longjmp);
WRAP(_longjmp, tracecc_before_longjmp);
WRAP(siglongjmp, tracecc_before_longjmp);
WRAP(__longjmp_chk, tracecc_before_longjmp);
