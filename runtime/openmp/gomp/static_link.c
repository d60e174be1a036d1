/* static_link.c: the gates of a libgomp that is linked statically. It has no references for the loader to redirect, so
 * the wrappers have the linker do it. This file is an archive member of its own, since it needs libgomp. */
#include "runtime/openmp/gomp/gate.h"

int omp_get_thread_num(void), omp_get_num_threads(void);

static __attribute__((noinline)) gomp_stub *find_gate(const char *name, gomp_function *real, gomp_function *test)
{
	struct gomp_callees callees = {real, (int (*)(void *))(void (*)(void))test, omp_get_thread_num,
	                               omp_get_num_threads};
	return gomp_gate_for(gomp_entry_named(name), &callees);
}

#define WRAP(name, test)                                              \
	PUBLIC gomp_function __real_##name;                           \
	PUBLIC long __wrap_##name(REGISTER_PARAMETERS)                \
	{                                                             \
		static gomp_stub *_Atomic gate;                       \
		if (UNLIKELY(!gate))                                  \
			gate = find_gate(#name, __real_##name, test); \
		return gate(REGISTER_ARGUMENTS);                      \
	}

#define ENTRY(name, handler, construct) WRAP(name, NULL)
#define EARLY_ENTRY(...)
#define LATE_ENTRY(name, handler, construct)                      \
	PUBLIC gomp_function __real_##name __attribute__((weak)); \
	WRAP(name, NULL)
#define LOCK(name, handler, test)           \
	PUBLIC gomp_function __real_##test; \
	WRAP(name, __real_##test)
#include "runtime/openmp/gomp/entries.def"
