#include "runtime/core/system/process_status.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "runtime/libc/system_call.h"

struct process_status process_status(void)
{
	struct stat folder;
	if (SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &folder, 0) != 0)
		return (struct process_status){0};
	/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the kernel fills it */
	return (struct process_status){(long)folder.st_nlink - 2, folder.st_uid, folder.st_gid};
}

/* A main thread that has ended has no folder, but counts as a thread. Only then is a file opened, which would take a
 * descriptor from a running program. */
bool process_status_is_deserted(long others, int *exit_status)
{
	enum { EXIT_CODE_FIELD = 50 }; /* after the program's name */
	char text[1024];
	if (SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, "/proc/self/cwd", text, 1) >= 0 ||
	    process_status().threads > 1 + others)
		return false;
	long fd = SYSTEM_CALL(SYS_openat, AT_FDCWD, "/proc/self/stat", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	long length = SYSTEM_CALL(SYS_read, fd, text, sizeof text), start = length;
	SYSTEM_CALL(SYS_close, fd);
	/* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult): the kernel fills it */
	while (start > 0 && text[start - 1] != ')')
		start--;
	int code = 0;
	for (long i = start, field = 0; i < length; i++) {
		field += text[i] == ' ';
		if (field == EXIT_CODE_FIELD && text[i] >= '0')
			code = 10 * code + text[i] - '0';
	}
	*exit_status = WEXITSTATUS(code);
	return start > 0 && start + 1 < length && text[start + 1] == 'Z';
	/* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */
}
