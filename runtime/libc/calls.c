/* calls.c: the functions that are system calls. On 64-bit Linux, each of their arguments and results fits a long. */
#include <fcntl.h>
#include <string.h>
#include <sys/utsname.h>

#include "runtime/libc/libc.h"
#include "runtime/libc/system_call.h"

#define PARAMETERS (long a, long b, long c, long d, long e, long f)

enum { LAST_ERRNO = 4095 };

static struct {
#define CALL(name, ...) long(*name) PARAMETERS;
#include "runtime/libc/calls.def"
#undef CALL
	int (*gethostname)(char *name, size_t size);
} adopted;

bool libc_adopt(void *(*find)(const char *name))
{
	bool found = (adopted.gethostname = find("gethostname"));
#define CALL(name, ...) found |= (adopted.name = find(#name)) != NULL;
#include "runtime/libc/calls.def"
#undef CALL
	return found;
}

bool libc_writes_are_adopted(void)
{
	return adopted.pwritev;
}

static long with_errno(long result)
{
	if (result >= 0 || result < -LAST_ERRNO)
		return result;
	errno = (int)-result;
	return -1;
}

#define CALL(name, call, ...)                                                           \
	OWN(name, long, PARAMETERS)                                                     \
	{                                                                               \
		return adopted.name ? adopted.name(a, b, c, d, e, f)                    \
		                    : with_errno(SYSTEM_CALL(SYS_##call, __VA_ARGS__)); \
	}
#include "runtime/libc/calls.def"
#undef CALL

OWN(syscall, long, (long number, long a, long b, long c, long d, long e, long f))
{
	return with_errno(system_call(number, a, b, c, d, e, f));
}

OWN(getcwd, char *, (char *folder, size_t size))
{
	return with_errno(SYSTEM_CALL(SYS_getcwd, folder, size)) > 0 && *folder == '/' ? folder : NULL;
}

OWN(gethostname, int, (char *name, size_t size))
{
	struct utsname system = {0};
	if (adopted.gethostname)
		return adopted.gethostname(name, size);
	SYSTEM_CALL(SYS_uname, &system);
	strncpy(name, system.nodename, size);
	return 0;
}
