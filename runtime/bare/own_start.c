/* own_start.c: ends the trace of a program that has an entry point of its own. Its call of exit runs no destructor,
 * the runtime's included; the loader still runs .preinit_array. */
#include <stddef.h>

#include "runtime/core/process/exit.h"

int __cxa_atexit(void (*handler)(void *argument), void *argument, void *library);

/* The first handler to be added runs last. If the destructors did run, it finds nothing to do. */
static void finish(void *unused)
{
	(void)unused;
	exit_before_exec();
}

static void await_exit(void)
{
	__cxa_atexit(finish, NULL, NULL);
}

PUBLIC __attribute__((section(".preinit_array"), used)) void (*tracecc_own_start_entry)(void) = await_exit;
