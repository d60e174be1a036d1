/* functions.c: the functions that are not system calls. Most go to another name that glibc has for them. */
#include <fcntl.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>

#include "runtime/libc/libc.h"
#include "runtime/libc/system_call.h"

/* A tail call, so that backtrace sees no frame of ours. */
#define SAME(name, type, parameters, arguments)                     \
	extern type reserved_##name parameters __asm__("__" #name); \
	OWN(name, type, parameters)                                 \
	{                                                           \
		return reserved_##name arguments;                   \
	}

/* clang-format off */
SAME(backtrace, int, (void **frames, int most), (frames, most))
SAME(getauxval, unsigned long, (unsigned long type), (type))
SAME(getpagesize, int, (void), ())
SAME(stpcpy, char *, (char *to, const char *from), (to, from))
SAME(stpncpy, char *, (char *to, const char *from, size_t most), (to, from, most))
SAME(sysconf, long, (int name), (name))
/* clang-format on */

extern int reserved_vasprintf(char **text, int checks, const char *format,
                              va_list arguments) __asm__("__vasprintf_chk");

OWN(asprintf, int, (char **text, const char *format, ...))
{
	va_list arguments;
	va_start(arguments, format);
	int length = reserved_vasprintf(text, 0, format, arguments);
	va_end(arguments);
	return length;
}

OWN(basename, const char *, (const char *path))
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

OWN(isatty, int, (int fd))
{
	return SYSTEM_CALL(SYS_ioctl, fd, TCGETS, &(struct termios){0}) == 0;
}

extern locale_t reserved_newlocale(int categories, const char *name, locale_t base) __asm__("__newlocale");

/* glibc has this since 2.32. In the locale "C", nothing is allocated. */
OWN(strerrordesc_np, const char *, (int error))
{
	return strerror_l(error, reserved_newlocale(LC_ALL_MASK, "C", NULL));
}

/* Since glibc 2.38 the headers rename these, and a compiler with an older system root cannot link the new names. */
#define BEFORE_C23(name, old, type, parameters, arguments) \
	extern type old_##old parameters __asm__(#old);    \
	OWN(name, type, parameters)                        \
	{                                                  \
		return old_##old arguments;                \
	}

/* clang-format off */
BEFORE_C23(__isoc23_strtol, strtol, long, (const char *text, char **end, int base), (text, end, base))
BEFORE_C23(__isoc23_strtoll, strtoll, long long, (const char *text, char **end, int base), (text, end, base))
BEFORE_C23(__isoc23_strtoul, strtoul, unsigned long, (const char *text, char **end, int base), (text, end, base))
BEFORE_C23(__isoc23_strtoull, strtoull, unsigned long long, (const char *text, char **end, int base), (text, end, base))
/* clang-format on */

extern int old_vsscanf(const char *text, const char *format, va_list arguments) __asm__("__isoc99_vsscanf");

OWN(__isoc23_sscanf, int, (const char *text, const char *format, ...))
{
	va_list arguments;
	va_start(arguments, format);
	int count = old_vsscanf(text, format, arguments);
	va_end(arguments);
	return count;
}

/* ISO C reserves this name, but many a simulation has a variable `time`. */
OWN(time, time_t, (time_t * seconds))
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return seconds ? *seconds = now.tv_sec : now.tv_sec;
}

static _Thread_local __attribute__((tls_model("initial-exec"))) struct qsort_comparison {
	int (*compare)(const void *, const void *, void *);
	void *context;
} comparison;

static int compare_in_context(const void *left, const void *right)
{
	return comparison.compare(left, right, comparison.context);
}

OWN(qsort_r, void,
    (void *items, size_t count, size_t size, int (*compare)(const void *, const void *, void *), void *context))
{
	comparison = (struct qsort_comparison){compare, context};
	qsort(items, count, size, compare_in_context);
}
