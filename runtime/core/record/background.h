/* background.h: the tracer's own threads. They record nothing, take no signals, and never keep a process alive. */
#ifndef RUNTIME_CORE_RECORD_BACKGROUND_H
#define RUNTIME_CORE_RECORD_BACKGROUND_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/system/clock.h"

bool background_start(void (*body)(void)) CORE_API(helper_start);

/* For a background thread. False if the thread must end: recording has stopped, the program's threads are all
 * gone, or it is dismissed. */
bool background_sleep(uint64_t ns) CORE_API(helper_sleep);

/* For a system call that only a process of one thread may make: if the program has one, ends the tracer's for good. */
void background_dismiss(void) CORE_API(background_dismiss);

/* How many threads the tracer has, bare ones too. */
long background_count(void);

/* Whether the program itself has more than one thread. */
bool background_has_company(void) CORE_API(background_has_company);

/* In a forked child, which has none of the tracer's threads. */
void background_forget(void);

#endif
