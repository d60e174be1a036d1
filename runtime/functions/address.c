#include "runtime/functions/address.h"

#include "runtime/core/code.h"
#include "runtime/functions/throttle.h"

void tracecc_address_enter(void *function, void *caller)
{
	(void)caller;
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (LIKELY(thread)) {
		throttle_enter(thread, code_id(TYPE_USER_FUNCTION, function));
		thread_release(thread);
	}
}

void tracecc_address_exit(void *function, void *caller)
{
	(void)caller;
	struct thread *thread = thread_acquire_for(RECORD_USER);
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
