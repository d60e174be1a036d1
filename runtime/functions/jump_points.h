/* jump_points.h: defines the functions that stand before the C library's jumps. The file that includes it says how:
 *
 *	STAND_IN(result, name, parameters)   starts the definition of one
 *	REAL(name)                           is the C library's
 *
 * A function that saves its caller's registers must be reached by a tail call, or it would save ours. So that file is
 * compiled with -O2 and no sanitizer in every kind of build. */
#include "runtime/functions/jumps.h"

/* ISO C leaves names such as getcontext to the program, whose own function must get all its arguments. */
#define OTHER_PARAMETERS \
	long c, long d, long e, long f, double s, double t, double u, double v, double w, double x, double y, double z
#define OTHER_ARGUMENTS c, d, e, f, s, t, u, v, w, x, y, z

#define JUMP(name, notice)                                                  \
	STAND_IN(int, name, (void *buffer, void *second, OTHER_PARAMETERS)) \
	{                                                                   \
		notice;                                                     \
		return REAL(name)(buffer, second, OTHER_ARGUMENTS);         \
	}

JUMP(_setjmp, tracecc_before_setjmp(buffer))
JUMP(__sigsetjmp, tracecc_before_setjmp(buffer))
JUMP(getcontext, tracecc_before_setjmp(buffer))
JUMP(longjmp, tracecc_before_longjmp(buffer))
JUMP(_longjmp, tracecc_before_longjmp(buffer))
JUMP(siglongjmp, tracecc_before_longjmp(buffer))
JUMP(__longjmp_chk, tracecc_before_longjmp(buffer))
JUMP(setcontext, tracecc_before_longjmp(buffer))
JUMP(swapcontext, tracecc_before_swapcontext(buffer, second))

/* These two are no jumps, but are reached in the same way. */
JUMP(unshare, tracecc_before_unshare((int)(intptr_t)buffer))
JUMP(setns, tracecc_before_setns((int)(intptr_t)second))

STAND_IN(void, makecontext, (ucontext_t * context, void (*function)(void), int count, ...))
{
	va_list arguments;
	va_start(arguments, count);
	tracecc_makecontext(REAL(makecontext), context, function, count, arguments);
	va_end(arguments);
}

STAND_IN(int, vfork, (void))
{
	tracecc_before_vfork();
	return REAL(vfork)();
}
