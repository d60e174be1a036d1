/* library_start.c: for a library without start files, their call of __gmon_start__ (runtime/loader/rebind.h). */
#include "runtime/core/api.h"

PUBLIC void library_starts(void) __asm__("__gmon_start__") __attribute__((weak));

__attribute__((constructor(101))) void tracecc_library_start(void)
{
	if (library_starts)
		library_starts();
	__asm__ volatile(""); /* no tail call: the return address names this library */
}
