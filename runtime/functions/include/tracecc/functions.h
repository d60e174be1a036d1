/* functions.h: the hooks that --trace-functions puts into a function. Programs do not include it.
 * `handle` is a static pointer that starts as NULL. `description` is in OPARI2's form, with regionType=userRegion,
 * sscl, and the function's qualified name as userRegionName. The Fortran forms have a trailing underscore, and the
 * description's length last. */
#ifndef TRACECC_FUNCTIONS_H
#define TRACECC_FUNCTIONS_H

#ifdef __cplusplus
extern "C" {
#endif

void tracecc_function_enter(void **handle, const char *description) __attribute__((nothrow));

/* Also ends whatever was left open within the function, as by longjmp. */
void tracecc_function_exit(void **handle) __attribute__((nothrow));

#ifdef __cplusplus
}
#endif

#endif
