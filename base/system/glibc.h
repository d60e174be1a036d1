/* glibc.h: what glibc 2.28 lacks. With such a glibc, the build includes this before every source file. */
#ifndef BASE_SYSTEM_GLIBC_H
#define BASE_SYSTEM_GLIBC_H

#include <features.h>

#if !__GLIBC_PREREQ(2, 30)
#include <sys/syscall.h>

long syscall(long number, ...);

static inline int gettid(void)
{
	return (int)syscall(SYS_gettid);
}

static inline long getdents64(int fd, void *entries, unsigned long size)
{
	return syscall(SYS_getdents64, fd, entries, size);
}
#endif

#if !__GLIBC_PREREQ(2, 32)
/* Only for the runtime, which has its own: runtime/libc/functions.c. */
const char *strerrordesc_np(int error);
#endif

#endif
