/* relaunch.h: Extrae's settings and the sources that intercept the C library come through tracerun. A program that was
 * built with the wrappers starts again under it when they are asked for, so a link never takes over a name of libc's. */
#ifndef RUNTIME_CORE_PROCESS_RELAUNCH_H
#define RUNTIME_CORE_PROCESS_RELAUNCH_H

#include <stddef.h>

#include "runtime/core/api.h"

/* An entry for the executable's .preinit_array, which runs before any constructor. It returns if nothing is needed. */
void relaunch_if_needed(int argc, char **argv, char **envp) CORE_API(relaunch_if_needed);

/* Replaces the process by `file` under the tracerun that belongs to a folder of libraries. Returns if it cannot. */
void relaunch_exec(const char *folder, size_t folder_length, const char *file, char *const *argv, char *const *envp)
	CORE_API(relaunch_exec);

/* Says so if tracerun is needed and was not used. */
void relaunch_report_lack(void);

#endif
