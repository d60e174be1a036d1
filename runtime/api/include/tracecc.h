/* tracecc.h: regions, events and pauses of a program's own. With a plain compiler these compile to nothing. */
#ifndef TRACECC_H
#define TRACECC_H

#include <stddef.h>
#include <stdint.h>

#ifdef TRACECC
#define TRACECC_FUNCTION_(result, declaration, nothing) \
	__attribute__((nothrow, visibility("default"))) result declaration;
#else
#define TRACECC_FUNCTION_(result, declaration, nothing)                              \
	static __inline__ __attribute__((no_instrument_function)) result declaration \
	{                                                                            \
		nothing;                                                             \
	}
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Opens a region on the calling thread. Regions nest; an end also closes those left open within. Names are copied. */
TRACECC_FUNCTION_(void, tracecc_begin(const char *name), (void)name)
TRACECC_FUNCTION_(void, tracecc_end(const char *name), (void)name)

/* One event, or several with one time. Types run from 1 to 2^31-1. */
TRACECC_FUNCTION_(void, tracecc_event(uint32_t type, int64_t value), (void)type; (void)value)
TRACECC_FUNCTION_(void, tracecc_events(size_t count, const uint32_t *types, const int64_t *values), (void)count;
                  (void)types; (void)values)

/* Labels count for the whole trace, whichever rank gives them and whenever it does. */
TRACECC_FUNCTION_(void, tracecc_label_type(uint32_t type, const char *label), (void)type; (void)label)
TRACECC_FUNCTION_(void, tracecc_label_value(uint32_t type, int64_t value, const char *label), (void)type; (void)value;
                  (void)label)

/* These act on all threads of the process, and do not nest. */
TRACECC_FUNCTION_(void, tracecc_pause(void), (void)0)
TRACECC_FUNCTION_(void, tracecc_resume(void), (void)0)

/* Writes the thread's open regions and traced functions as "main/solve/step". Like snprintf, it returns the length
 * of the whole path, and what it writes ends in a null byte. */
TRACECC_FUNCTION_(size_t, tracecc_call_path(char *path, size_t size), if (size) *path = 0; return 0)

/* What the macros call. The number stands for the region's name and place. */
TRACECC_FUNCTION_(uint32_t, tracecc_begin_at(const char *name, const char *file, uint32_t line), (void)name; (void)file;
                  (void)line; return 0)
TRACECC_FUNCTION_(void, tracecc_end_numbered(const uint32_t *region), (void)region)

/* GCC compiles OpenACC's constructs for a GPU too, which has no tracer. The optimiser removes these calls there. */
#if defined(TRACECC) && defined(_OPENACC) && defined(__has_builtin)
#if __has_builtin(__builtin_acc_on_device)
#define TRACECC_ON_HOST_(name, parameters, arguments)                                                            \
	static __inline__ __attribute__((always_inline, no_instrument_function)) void name##_on_host_ parameters \
	{                                                                                                        \
		if (__builtin_acc_on_device(2))                                                                  \
			name arguments;                                                                          \
	}
TRACECC_ON_HOST_(tracecc_end, (const char *name), (name))
TRACECC_ON_HOST_(tracecc_end_numbered, (const uint32_t *region), (region))
TRACECC_ON_HOST_(tracecc_event, (uint32_t type, int64_t value), (type, value))
#define tracecc_begin_at(name, file, line) (__builtin_acc_on_device(2) ? tracecc_begin_at(name, file, line) : 0)
#define tracecc_end tracecc_end_on_host_
#define tracecc_end_numbered tracecc_end_numbered_on_host_
#define tracecc_event tracecc_event_on_host_
#endif
#endif

#ifdef __cplusplus
}

extern "C++" {
/* A region that ends with its scope, however that is left. */
class tracecc_scope
{
	uint32_t region;
	tracecc_scope(const tracecc_scope &);
	void operator=(const tracecc_scope &);

      public:
	__attribute__((no_instrument_function)) explicit tracecc_scope(const char *name, const char *file = "",
	                                                               uint32_t line = 0)
	    : region(tracecc_begin_at(name, file, line))
	{
	}
	__attribute__((no_instrument_function)) ~tracecc_scope()
	{
		tracecc_end_numbered(&region);
	}
};
}
#endif

#define tracecc_begin(name) ((void)tracecc_begin_at(name, __FILE__, __LINE__))

#define TRACECC_PASTE_(a, b) a##b
#define TRACECC_GUARD_(line) TRACECC_PASTE_(tracecc_guard_, line)

/* A declaration that opens a region until the end of its block. */
#ifdef __cplusplus
#define TRACECC_SCOPE(name) tracecc_scope TRACECC_GUARD_(__LINE__)(name, __FILE__, __LINE__)
#else
#define TRACECC_SCOPE(name)                                                                        \
	__attribute__((cleanup(tracecc_end_numbered), unused)) uint32_t TRACECC_GUARD_(__LINE__) = \
		tracecc_begin_at(name, __FILE__, __LINE__)
#endif

#undef TRACECC_FUNCTION_

#endif
