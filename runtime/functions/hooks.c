/* hooks.c: what --trace-functions calls, from C, C++ and Fortran. */
#include "runtime/core/code/region.h"
#include "runtime/functions/include/tracecc/functions.h"
#include "runtime/functions/throttle.h"

static __attribute__((noinline)) uint32_t define(void **handle, const char *text, size_t length)
{
	return region_store(handle, (struct region_ids){region_define_named(text, length), 0}).outer;
}

HOT_INLINE void enter(void **handle, const char *text, size_t length)
{
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (UNLIKELY(!thread))
		return;
	uint32_t id = region_load(handle).outer;
	if (UNLIKELY(!id))
		id = define(handle, text, length);
	throttle_enter(thread, id);
	thread_release(thread);
}

PUBLIC void tracecc_function_enter(void **handle, const char *description)
{
	enter(handle, description, C_STRING);
}

PUBLIC void tracecc_function_enter_(void **handle, const char *description, size_t length)
{
	enter(handle, description, length);
}

PUBLIC void tracecc_function_exit(void **handle)
{
	uint32_t id = region_load(handle).outer;
	struct thread *thread = id ? thread_acquire_for(RECORD_USER) : NULL;
	if (UNLIKELY(!thread))
		return;
	throttle_exit(thread, id);
	thread_release(thread);
}
ALIAS(tracecc_function_exit_, tracecc_function_exit) __attribute__((nothrow));
