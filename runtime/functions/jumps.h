/* jumps.h: moves a thread's frames with a longjmp or a switch of contexts. Each call comes just before the C library's
 * function, from the linker's --wrap or from tracerun's library, and does no harm if it comes from both.
 *
 * The frames of a thread's own stack stay open while it runs a fiber, and the fiber's lie on top of them. Those close
 * when the fiber is left, and open again on the thread that resumes it. */
#ifndef RUNTIME_FUNCTIONS_JUMPS_H
#define RUNTIME_FUNCTIONS_JUMPS_H

#include <stdarg.h>
#include <stdint.h>
#include <ucontext.h>

#include "runtime/core/api.h"

/* A buffer is a jmp_buf or a ucontext_t: these serve getcontext and setcontext too. */
PUBLIC void tracecc_before_setjmp(const void *buffer);
PUBLIC void tracecc_before_longjmp(const void *buffer);

PUBLIC void tracecc_before_swapcontext(const void *from, const void *to);
PUBLIC void tracecc_before_vfork(void);

/* Some namespaces can only be entered by a process of one thread. */
PUBLIC void tracecc_before_unshare(int flags);
PUBLIC void tracecc_before_setns(int kinds);

/* Stands in for makecontext, which is `make`, so that the fiber's return by uc_link is seen. */
typedef void context_maker(ucontext_t *context, void (*function)(void), int count, ...);
PUBLIC void tracecc_makecontext(context_maker *make, ucontext_t *context, void (*function)(void), int count,
                                va_list arguments);

#endif
