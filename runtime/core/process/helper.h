/* helper.h: the tracer's own threads. They record nothing, take no signals, and never keep a process alive. */
#ifndef RUNTIME_CORE_PROCESS_HELPER_H
#define RUNTIME_CORE_PROCESS_HELPER_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

#define HELPER_SECOND UINT64_C(1000000000)

bool helper_start(void (*body)(void)) CORE_API(helper_start);

/* For a helper. Returns false if it must end: recording has stopped, or the program's threads are all gone. */
bool helper_sleep(uint64_t ns) CORE_API(helper_sleep);

#endif
