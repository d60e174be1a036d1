/* gprof_start.c: the __gmon_start__ of a program that is linked with -pg. It does the work of gprof's and of ours. */
#include <stdlib.h>
#include <sys/gmon.h>

#include "runtime/loader/rebind.h"

extern char text_start __asm__("__executable_start"), text_end __asm__("_etext");

PUBLIC void tracecc_gprof_start(void)
{
	static bool has_started;
	if (!has_started) {
		has_started = true;
		__monstartup((uintptr_t)&text_start, (uintptr_t)&text_end);
		atexit(_mcleanup);
	}
	rebind_fresh(__builtin_return_address(0));
}
