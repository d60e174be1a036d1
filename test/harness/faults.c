/* Preloaded to make the machine misbehave, as these variables say:
 *   FAULT_FILES     a text in the paths of the files that the next three concern
 *   FAULT_FULL      writes past this offset fail with ENOSPC
 *   FAULT_KILL      a write past this offset is half done, and then the process is killed
 *   FAULT_DELAY     each write takes this many microseconds more
 *   FAULT_FREE      every disk has this many bytes free
 *   FAULT_NETWORK   every disk is NFS, and has no locks if it is 2
 *   FAULT_HOST, FAULT_OFFSET, FAULT_DRIFT   another host's name, and its clock: nanoseconds, parts per million */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static long long number(const char *name)
{
	const char *text = getenv(name);
	return text ? atoll(text) : 0;
}

static bool concerns(int fd)
{
	char link[64], path[4096] = "";
	const char *files = getenv("FAULT_FILES");
	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	return files && readlink(link, path, sizeof path - 1) > 0 && strstr(path, files);
}

static bool passes(const char *limit, off_t end)
{
	return getenv(limit) && end > number(limit);
}

ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t offset)
{
	if (!concerns(fd))
		return REAL(pwritev)(fd, parts, count, offset);
	while (!parts->iov_len)
		parts++;
	size_t size = parts->iov_len;
	usleep((useconds_t)number("FAULT_DELAY"));
	if (passes("FAULT_KILL", offset + (off_t)size) && pwrite(fd, parts->iov_base, size / 2, offset) >= 0)
		raise(SIGKILL);
	if (!passes("FAULT_FULL", offset + (off_t)size))
		return pwrite(fd, parts->iov_base, size, offset);
	if (offset < number("FAULT_FULL"))
		return pwrite(fd, parts->iov_base, (size_t)(number("FAULT_FULL") - offset), offset);
	errno = ENOSPC;
	return -1;
}

int posix_fallocate(int fd, off_t offset, off_t size)
{
	return concerns(fd) && passes("FAULT_FULL", offset + size) ? ENOSPC : REAL(posix_fallocate)(fd, offset, size);
}

int fstatfs(int fd, struct statfs *disk)
{
	int result = REAL(fstatfs)(fd, disk);
	if (number("FAULT_NETWORK"))
		disk->f_type = NFS_SUPER_MAGIC;
	if (number("FAULT_FREE"))
		disk->f_bfree = disk->f_bavail = (fsblkcnt_t)(number("FAULT_FREE") / disk->f_bsize);
	return result;
}

int flock(int fd, int operation)
{
	if (number("FAULT_NETWORK") < 2 || !concerns(fd))
		return REAL(flock)(fd, operation);
	errno = ENOSYS;
	return -1;
}

/* MPI's libraries keep the true name and time, or they would not find each other. */
static bool is_the_program(const void *caller)
{
	Dl_info info;
	return dladdr(caller, &info) && !strstr(info.dli_fname, ".so");
}

int gethostname(char *name, size_t size)
{
	const char *host = getenv("FAULT_HOST");
	if (!host || !is_the_program(__builtin_return_address(0)))
		return REAL(gethostname)(name, size);
	snprintf(name, size, "%s", host);
	return 0;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	static __typeof__(&clock_gettime) real;
	static long long offset, drift, first[2];
	static const void *known_caller;
	if (!real) {
		offset = number("FAULT_OFFSET");
		drift = number("FAULT_DRIFT");
		real = REAL(clock_gettime);
	}
	const void *caller = __builtin_return_address(0);
	bool skewed = offset && (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) &&
	              (caller == known_caller || is_the_program(caller));
	int result = real(clock, time);
	if (skewed) {
		long long ns = time->tv_sec * 1000000000LL + time->tv_nsec;
		known_caller = caller;
		first[clock] = first[clock] ? first[clock] : ns;
		ns += offset + (ns - first[clock]) * drift / 1000000;
		*time = (struct timespec){ns / 1000000000, ns % 1000000000};
	}
	return result;
}
