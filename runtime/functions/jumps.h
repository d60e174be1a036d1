/* jumps.h: closes the functions and regions that a longjmp skips. The wrappers' link sends setjmp and longjmp here. */
#ifndef RUNTIME_FUNCTIONS_JUMPS_H
#define RUNTIME_FUNCTIONS_JUMPS_H

#include "runtime/core/api.h"

PUBLIC void tracecc_before_setjmp(const void *buffer);
PUBLIC void tracecc_before_longjmp(const void *buffer);

#endif
