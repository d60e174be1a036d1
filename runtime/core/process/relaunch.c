#include "runtime/core/process/relaunch.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/process/exit.h"
#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"
#include "tracerun/protocol/protocol.h"

#pragma weak _DYNAMIC

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value;
}

/* Returns the name of a setting, or NULL. */
static const char *what_needs_tracerun(void)
{
	struct settings settings;
	if (getenv(TRACERUN_PID))
		return NULL;
	for (const char *const *variable = tracerun_variables; *variable; variable++)
		if (is_set(*variable))
			return *variable;
	if (!is_set("TRACECC_RECORD"))
		return NULL;
	settings_read(&settings, NULL);
	if (settings.mode == MODE_OFF)
		return NULL;
	if (settings.record & (RECORD_LIBC | RECORD_ADDRESSES))
		return "pthread, io, memory, syscall or addresses in TRACECC_RECORD";
	return settings.record & (RECORD_PYTHON | RECORD_JAVA) ? "python or java in TRACECC_RECORD" : NULL;
}

void relaunch_exec(const char *folder, size_t folder_length, const char *file, char *const *argv, char *const *envp)
{
	char tracerun[PATH_MAX];
	size_t count = 0;
	while (argv && argv[count])
		count++;
	if (!count ||
	    snprintf(tracerun, sizeof tracerun, "%.*s/../bin/tracerun", (int)folder_length, folder) >= PATH_MAX)
		return;
	const char *words[count + 4];
	words[0] = tracerun;
	words[1] = TRACERUN_INSTEAD_OF;
	words[2] = file;
	memcpy(words + 3, argv, (count + 1) * sizeof *argv);
	/* execve itself may be intercepted. */
	syscall(SYS_execve, tracerun, words, envp);
}

/* The executable's run path, in which the wrappers put the folder of Tracecc's libraries. */
static const char *run_path(void)
{
	const ElfW(Dyn) *path = NULL, *strings = NULL;
	for (const ElfW(Dyn) *entry = _DYNAMIC; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_RUNPATH || entry->d_tag == DT_RPATH)
			path = entry;
		else if (entry->d_tag == DT_STRTAB)
			strings = entry;
	}
	if (!path || !strings)
		return "";
	/* The loader turns the offset into an address, unless the section is read-only. */
	uintptr_t bias = _r_debug.r_map->l_addr, table = strings->d_un.d_ptr;
	return (const char *)(table < bias ? table + bias : table) + path->d_un.d_val;
}

void relaunch_if_needed(int argc, char **argv, char **envp)
{
	(void)argc;
	char self[PATH_MAX] = "";
	int error = errno;
	say_can_be_heard();
	if (!__environ)
		__environ = envp;
	/* Without AT_BASE the program is static, or /proc/self/exe is the loader. */
	if (what_needs_tracerun() && getauxval(AT_BASE) && !getauxval(AT_SECURE) &&
	    readlink("/proc/self/exe", self, sizeof self - 1) > 0 && access(self, X_OK) == 0) {
		for (const char *folder = run_path(); *folder; folder += *folder == ':') {
			size_t length = strcspn(folder, ":");
			if (*folder == '/')
				relaunch_exec(folder, length, self, argv, envp);
			folder += length;
		}
	}
	exit_guard();
	errno = error;
}

void relaunch_report_lack(void)
{
	const char *what = what_needs_tracerun();
	if (what)
		say_once("tracerun", "%s is ignored, and the rest is recorded: start the program with tracerun.", what);
}
