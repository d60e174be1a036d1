#include "runtime/functions/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/system/replaceable.h"
#include "runtime/core/code/code.h"
#include "runtime/functions/throttle.h"

static __attribute__((noinline)) bool is_of_c_library(const void *function)
{
	const void *functions[] = {REPLACEABLE_FUNCTIONS};
	for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
		if (function == functions[i])
			return true;
	return false;
}

HOT_INLINE struct thread *acquire(const void *function)
{
	if (!recording_includes(RECORD_USER))
		return NULL;
	return LIKELY(thread_self) || !is_of_c_library(function) ? thread_acquire() : NULL;
}

void tracecc_address_enter(void *function, void *caller)
{
	(void)caller;
	struct thread *thread = acquire(function);
	if (LIKELY(thread)) {
		throttle_enter(thread, code_id(TYPE_USER_FUNCTION, function));
		thread_release(thread);
	}
}

void tracecc_address_exit(void *function, void *caller)
{
	(void)caller;
	struct thread *thread = acquire(function);
	if (LIKELY(thread)) {
		throttle_exit(thread, code_id(TYPE_USER_FUNCTION, function));
		thread_release(thread);
	}
}

/* Weak, for programs that have hooks of their own. */
PUBLIC void compiler_enter(void *function, void *caller) __asm__("__cyg_profile_func_enter")
	__attribute__((weak, alias("tracecc_address_enter")));
PUBLIC void compiler_exit(void *function, void *caller) __asm__("__cyg_profile_func_exit")
	__attribute__((weak, alias("tracecc_address_exit")));
