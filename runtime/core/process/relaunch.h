/* relaunch.h: some settings need tracerun: Extrae's, and the sources that intercept the C library. When one is set, a
 * program that was built with the wrappers starts itself again under tracerun. So its link never has to replace a
 * function of libc. */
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
