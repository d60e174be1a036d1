/* api.h: how the runtime's symbols are named. All others are local to their module. */
#ifndef RUNTIME_CORE_API_H
#define RUNTIME_CORE_API_H

/* A name that programs call. */
#define PUBLIC __attribute__((visibility("default")))

/* For a variable that a header declares: code then reaches it with one instruction fewer. */
#define MODULE_LOCAL __attribute__((visibility("hidden")))

/* Another public name for a function, such as a Fortran form that takes the same arguments. */
#define ALIAS(name, function) PUBLIC extern __typeof__(function) name __attribute__((alias(#function)))

/* A name by which modules call each other, in whichever library they lie. Only those of one release may (run/release.h),
 * so the name holds the version and a hash of the headers. */
#define RELEASE_NAME(name) "tracecc_" TRACECC_TAG "_" name
#define RELEASE_API(module, name) __asm__(RELEASE_NAME(#module "_" #name)) PUBLIC

/* Follows the declaration of something that sources of events use. */
#define CORE_API(name) RELEASE_API(core, name)

/* Never allocates, so it is safe in signal handlers and inside malloc. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT_INLINE static inline __attribute__((always_inline))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, position + 1)))

#endif
