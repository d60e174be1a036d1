/* exec.c: the calls that replace the process, or lend its memory to a child. Every run under tracerun needs them. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/process/exit.h"
#include "runtime/core/process/process.h"
#include "runtime/core/process/relaunch.h"
#include "runtime/core/run/say.h"
#include "runtime/preload/intercept.h"
#include "runtime/preload/preload.h"
#include "runtime/sampling/hooks.h"

CALL_FRAME(forking, TYPE_PROCESS_CALL, 1, STATE_SCHEDULING, "fork()");
CALL_FRAME(replacing, TYPE_PROCESS_CALL, 4, STATE_SCHEDULING, "exec()");

static bool is_runnable(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0;
}

/* Finds what an exec will run, as a path with a slash. False if it will fail. */
static bool locate(const char *file, bool searches, char path[PATH_MAX])
{
	const char *folders = !searches || strchr(file, '/') ? "" : getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";
	for (size_t length;; folders += length + 1) {
		length = strcspn(folders, ":");
		const char *joint = length ? "/" : strchr(file, '/') ? "" : "./";
		if (snprintf(path, PATH_MAX, "%.*s%s%s", (int)length, folders, joint, file) < PATH_MAX &&
		    is_runnable(path))
			return true;
		if (!folders[length])
			return false;
	}
}

THREAD_LOCAL const char *preload_child_variable;

/* In a child, perhaps of vfork. Returns only if tracerun cannot be started. */
static void start_traced_child(const char *path, char *const *argv, char *const *envp)
{
	size_t count = 0, length;
	while (envp && envp[count])
		count++;
	const char *variables[count + 2];
	variables[0] = preload_child_variable;
	for (size_t i = 0; i <= count; i++)
		variables[i + 1] = i < count ? envp[i] : NULL;
	const char *folder = preload_folder(&length);
	relaunch_exec(folder, length, path, argv, (char *const *)variables);
}

/* A process that has recorded nothing but samples was a launcher, so the next program is traced. Any other ends its
 * trace here. */
static void prepare(const char *file, bool searches, char *const *argv, char *const *envp, const void *caller)
{
	char path[PATH_MAX];
	if (preload_child_variable && file && locate(file, searches, path))
		start_traced_child(path, argv, envp);
	if (!preload_is_traced())
		return;
	if (intercept_open(RECORD_SYSCALL, &replacing, caller))
		intercept_close(&replacing);
	int error = errno;
	if (file && process_settings()->mode != MODE_OFF && locate(file, searches, path)) {
		size_t length;
		const char *folder = preload_folder(&length);
		bool has_only_samples = argv && rows_first && sampling_hooks && sampling_hooks->has_only_samples();
		if (has_only_samples)
			exit_discard();
		if (has_only_samples || (argv && !rows_first))
			relaunch_exec(folder, length, path, argv, envp);
		if (recording_ignored != ~0U)
			say_once("exec", "the trace ends where the program replaces itself by %s, which is not traced.",
			         file);
		exit_before_exec();
	}
	errno = error;
}

INTERCEPTOR(int, execve, (const char *file, char *const *argv, char *const *envp))
{
	prepare(file, false, argv, envp, CALLER);
	return NEXT(execve)(file, argv, envp);
}

INTERCEPTOR(int, execvpe, (const char *file, char *const *argv, char *const *envp))
{
	prepare(file, true, argv, envp, CALLER);
	return NEXT(execvpe)(file, argv, envp);
}

/* The descriptor may close on exec, so tracerun cannot stand in. */
INTERCEPTOR(int, fexecve, (int fd, char *const *argv, char *const *envp))
{
	char file[32];
	snprintf(file, sizeof file, "/proc/self/fd/%d", fd);
	prepare(file, false, NULL, envp, CALLER);
	return NEXT(fexecve)(fd, argv, envp);
}

static int replace(const char *file, bool searches, char *const *argv, char *const *envp, const void *caller)
{
	prepare(file, searches, argv, envp, caller);
	return (searches ? NEXT(execvpe) : NEXT(execve))(file, argv, envp);
}

PUBLIC int execv(const char *file, char *const *argv)
{
	return replace(file, false, argv, environ, CALLER);
}

PUBLIC int execvp(const char *file, char *const *argv)
{
	return replace(file, true, argv, environ, CALLER);
}

static size_t count_words(const char *first, va_list rest)
{
	size_t count = 0;
	for (const char *word = first; word; word = va_arg(rest, const char *))
		count++;
	return count;
}

#define EXEC_LIST(name, searches, environment)                                     \
	PUBLIC int wrap_##name(const char *file, char *first, ...) __asm__(#name); \
	int wrap_##name(const char *file, char *first, ...)                        \
	{                                                                          \
		va_list rest;                                                      \
		va_start(rest, first);                                             \
		size_t count = count_words(first, rest);                           \
		va_end(rest);                                                      \
		char *argv[count + 1];                                             \
		va_start(rest, first);                                             \
		for (size_t i = 0; i <= count; i++)                                \
			argv[i] = i ? va_arg(rest, char *) : first;                \
		char *const *envp = environment;                                   \
		va_end(rest);                                                      \
		return replace(file, searches, argv, envp, CALLER);                \
	}

EXEC_LIST(execl, false, environ)
EXEC_LIST(execlp, true, environ)
EXEC_LIST(execle, false, va_arg(rest, char *const *))

/* _exit may be called from a signal handler, where no merge is safe. */
INTERCEPTOR(void, _exit, (int status))
{
	if (preload_is_traced() && recording_ignored != ~0U)
		say_once("_exit", "the program ends with _exit, so no trace is written%s.",
		         rows_first ? "; traceprv merge on its .spool folder makes it" : ", and no event was seen");
	NEXT(_exit)(status);
}
PUBLIC void wrap__Exit(int status) __asm__("_Exit") __attribute__((alias("_exit")));

INTERCEPTOR(pid_t, fork, (void))
{
#define SOURCE RECORD_SYSCALL
	RECORD_CALL(pid_t, NEXT(fork)(), forking, , );
}

/* The child of vfork runs on its parent's stack and row, so its calls must be hidden until the parent wakes. */
#if defined(__x86_64__)

static THREAD_LOCAL struct {
	const void *caller;
	bool is_framed;
} vforking;

static any_function *next_vfork;

__attribute__((used)) static any_function *before_vfork(const void *caller)
{
	vforking.is_framed = intercept_open(SOURCE, &forking, caller);
	thread_hidden++;
	vforking.caller = caller;
	return next_vfork ? next_vfork : (next_vfork = intercept_find("vfork"));
}

__attribute__((used)) static const void *after_vfork(pid_t child)
{
	if (child)
		thread_hidden--;
	if (child && vforking.is_framed)
		intercept_close(&forking);
	return vforking.caller;
}

/* The child overwrites what lies on the stack, so the return address waits in thread-local storage. */
__asm__(".pushsection .text\n"
        ".globl vfork\n"
        ".type vfork, @function\n"
        "vfork:\n"
        "	endbr64\n"
        "	mov (%rsp), %rdi\n"
        "	sub $8, %rsp\n"
        "	call before_vfork\n"
        "	call *%rax\n"
        "	mov %rax, (%rsp)\n"
        "	mov %eax, %edi\n"
        "	call after_vfork\n"
        "	mov %rax, 8(%rsp)\n"
        "	pop %rax\n"
        "	ret\n"
        ".size vfork, . - vfork\n"
        ".popsection");

#else

/* POSIX allows this. */
PUBLIC pid_t vfork(void)
{
	return fork();
}

#endif
