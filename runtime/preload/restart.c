/* restart.c: a script between tracerun and the program may set Extrae's variables, or choose other sources. The program
 * then starts again under tracerun. The loader initialises this library first, so no constructor runs twice. */
#include <errno.h>
#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "runtime/core/process/process.h"
#include "runtime/core/process/relaunch.h"
#include "runtime/preload/preload.h"
#include "tracerun/protocol/checksum.h"

/* ThreadSanitizer stands before the C library, and crashes if it is called before this. */
extern PUBLIC void start_thread_sanitizer(void) __asm__("__tsan_init") __attribute__((weak));

/* Returns the value of TRACERUN_CHECKSUM if it is out of date. */
static char *stale_checksum(char *const *envp)
{
	char *given = NULL, now[CHECKSUM_LETTERS + 1];
	for (char *const *variable = envp; *variable && !given; variable++)
		given = checksum_after(*variable, TRACERUN_CHECKSUM "=");
	if (!given || !*given)
		return NULL;
	checksum_write(envp, now);
	now[CHECKSUM_LETTERS] = '\0';
	return checksum_after(given, now) ? NULL : given;
}

static void restart(char *checksum, char **argv, char **envp)
{
	char self[PATH_MAX] = "";
	size_t length;
	const char *folder = preload_folder(&length);
	*checksum = TRACERUN_RESTARTED;
	/* Without AT_BASE, /proc/self/exe is the loader. */
	if (getauxval(AT_BASE) && readlink("/proc/self/exe", self, sizeof self - 1) > 0)
		relaunch_exec(folder, length, self, argv, envp);
}

__attribute__((constructor)) static void restart_if_needed(int argc, char **argv, char **envp)
{
	(void)argc;
	char *checksum = stale_checksum(envp);
	if (!checksum)
		return;
	if (start_thread_sanitizer)
		start_thread_sanitizer();
	int error = errno;
	if (!environ)
		environ = envp;
	if (!preload_declines())
		restart(checksum, argv, envp);
	errno = error;
}
