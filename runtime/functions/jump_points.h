/* jump_points.h: defines the functions that stand before the C library's jumps. The file that includes it says how:
 *
 *	STAND_IN(result, name, parameters)   starts the definition of one
 *	REAL(name)                           is the C library's
 *
 * A function that saves its caller's registers must be reached by a tail call, or it would save ours. So that file is
 * compiled with -O2 and no sanitizer in every kind of build. */
#include "runtime/functions/jumps.h"

#define JUMP(name, notice)                                \
	STAND_IN(int, name, (void *buffer, int argument)) \
	{                                                 \
		notice(buffer);                           \
		return REAL(name)(buffer, argument);      \
	}

JUMP(_setjmp, tracecc_before_setjmp)
JUMP(__sigsetjmp, tracecc_before_setjmp)
JUMP(getcontext, tracecc_before_setjmp)
JUMP(longjmp, tracecc_before_longjmp)
JUMP(_longjmp, tracecc_before_longjmp)
JUMP(siglongjmp, tracecc_before_longjmp)
JUMP(__longjmp_chk, tracecc_before_longjmp)
JUMP(setcontext, tracecc_before_longjmp)

STAND_IN(int, swapcontext, (void *from, const void *to))
{
	tracecc_before_swapcontext(from, to);
	return REAL(swapcontext)(from, to);
}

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
