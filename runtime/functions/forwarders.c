/* forwarders.c: the wrappers link these into a shared library that was built with -finstrument-functions. They are
 * hidden, or the loader would bind the library's calls to the C library's empty hooks, which it finds first. */
#include "runtime/functions/address.h"

void compiler_enter(void *function, void *caller) __asm__("__cyg_profile_func_enter");
void compiler_exit(void *function, void *caller) __asm__("__cyg_profile_func_exit");

void compiler_enter(void *function, void *caller)
{
	tracecc_address_enter(function, caller);
}

void compiler_exit(void *function, void *caller)
{
	tracecc_address_exit(function, caller);
}
