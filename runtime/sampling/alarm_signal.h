/* alarm_signal.h: the signal of samples, which is the one that glibc keeps for setuid.
 *
 * glibc lets no program block, wait for, handle or even ask about it, so it takes nothing from the program. glibc's own
 * handler ignores a signal that glibc did not send, and ours passes on those that it did. */
#ifndef RUNTIME_SAMPLING_ALARM_SIGNAL_H
#define RUNTIME_SAMPLING_ALARM_SIGNAL_H

#include "runtime/core/system/signals.h"

enum { ALARM_SIGNAL = SIGNAL_SETUID };

typedef void alarm_handler(siginfo_t *signal, ucontext_t *context);

/* The handler runs with all signals blocked, on the thread's alternate stack if it has one. */
void alarm_signal_handle(alarm_handler *handler);

/* glibc installs its handler when a process creates its first thread. This takes the signal back, and returns whether
 * it had to. */
bool alarm_signal_retake(void);

#endif
