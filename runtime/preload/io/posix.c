/* posix.c: I/O on descriptors, with the 64-bit and fortified forms. */
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/uio.h>

#include "runtime/preload/io/descriptor.h"

IO_FRAME(read, 1);
IO_FRAME(write, 2);
IO_FRAME(pread, 5);
IO_FRAME(pwrite, 6);
IO_FRAME(readv, 7);
IO_FRAME(writev, 8);
IO_FRAME(preadv, 9);
IO_FRAME(pwritev, 10);
IO_FRAME(open, 11);
IO_FRAME(ioctl, 13);
IO_FRAME(close, 14);
IO_FRAME(lseek, 16);
IO_FRAME(fsync, 17);

static size_t bytes_in(const struct iovec *parts, int count)
{
	size_t bytes = 0;
	for (int i = 0; parts && count <= IOV_MAX && i < count; i++)
		bytes += parts[i].iov_len;
	return bytes;
}

#define TRANSFER(name, shown_as, parameters, arguments, bytes)                                                       \
	RECORDED(ssize_t, name, parameters, arguments, shown_as##_frame, descriptor_note_request(thread, fd, bytes), \
	         descriptor_note_transfer(thread, result))

#define BUFFER int fd, void *data, size_t size
#define VECTOR int fd, const struct iovec *parts, int count

TRANSFER(read, read, (BUFFER), (fd, data, size), size)
TRANSFER(__read_chk, read, (BUFFER, size_t room), (fd, data, size, room), size)
TRANSFER(write, write, (BUFFER), (fd, data, size), size)
TRANSFER(readv, readv, (VECTOR), (fd, parts, count), bytes_in(parts, count))
TRANSFER(writev, writev, (VECTOR), (fd, parts, count), bytes_in(parts, count))

#define OPENING(name, parameters, arguments)                                                       \
	RECORDED(int, name, parameters, arguments, open_frame, descriptor_note_name(thread, path), \
	         descriptor_note_new(thread, result))

/* The mode is there only if the flags call for it. */
#define OPENING_WITH_MODE(name, parameters, arguments)                                                        \
	INTERCEPTOR(int, name, parameters)                                                                    \
	{                                                                                                     \
		va_list rest;                                                                                 \
		va_start(rest, flags);                                                                        \
		mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0; \
		va_end(rest);                                                                                 \
		RECORD_CALL(int, NEXT(name) arguments, open_frame, descriptor_note_name(thread, path),        \
		            descriptor_note_new(thread, result));                                             \
	}

#define ON_DESCRIPTOR(result_type, name, shown_as, parameters, arguments) \
	RECORDED(result_type, name, parameters, arguments, shown_as##_frame, descriptor_note(thread, fd), )

/* The functions that have a second name with 64 in it. */
#define WITH_OFFSETS(bits, second)                                                                                   \
	TRANSFER(pread##bits, pread, (BUFFER, off_t at), (fd, data, size, at), size)                                 \
	TRANSFER(__pread##bits##_chk, pread, (BUFFER, off_t at, size_t room), (fd, data, size, at, room), size)      \
	TRANSFER(pwrite##bits, pwrite, (BUFFER, off_t at), (fd, data, size, at), size)                               \
	TRANSFER(preadv##bits, preadv, (VECTOR, off_t at), (fd, parts, count, at), bytes_in(parts, count))           \
	TRANSFER(pwritev##bits, pwritev, (VECTOR, off_t at), (fd, parts, count, at), bytes_in(parts, count))         \
	TRANSFER(preadv##second, preadv, (VECTOR, off_t at, int how), (fd, parts, count, at, how),                   \
	         bytes_in(parts, count))                                                                             \
	TRANSFER(pwritev##second, pwritev, (VECTOR, off_t at, int how), (fd, parts, count, at, how),                 \
	         bytes_in(parts, count))                                                                             \
	OPENING_WITH_MODE(open##bits, (const char *path, int flags, ...), (path, flags, mode))                       \
	OPENING_WITH_MODE(openat##bits, (int folder, const char *path, int flags, ...), (folder, path, flags, mode)) \
	OPENING(__open##bits##_2, (const char *path, int flags), (path, flags))                                      \
	OPENING(__openat##bits##_2, (int folder, const char *path, int flags), (folder, path, flags))                \
	OPENING(creat##bits, (const char *path, mode_t mode), (path, mode))                                          \
	ON_DESCRIPTOR(off_t, lseek##bits, lseek, (int fd, off_t offset, int from), (fd, offset, from))

WITH_OFFSETS(, 2)
WITH_OFFSETS(64, 64v2)
ON_DESCRIPTOR(int, fsync, fsync, (int fd), (fd))
ON_DESCRIPTOR(int, fdatasync, fsync, (int fd), (fd))

INTERCEPTOR(int, ioctl, (int fd, unsigned long request, ...))
{
	va_list rest;
	va_start(rest, request);
	void *argument = va_arg(rest, void *);
	va_end(rest);
	RECORD_CALL(int, NEXT(ioctl)(fd, request, argument), ioctl_frame,
	            (descriptor_note(thread, fd), thread_value(thread, TYPE_IO_REQUEST, (uint32_t)request)), );
}

INTERCEPTOR(int, close, (int fd))
{
	RECORD_CALL(int, (descriptor_forget(fd), NEXT(close)(fd)), close_frame, descriptor_note(thread, fd), );
}

/* These calls are not shown, but they invalidate a descriptor's cached facts. */
#define FORGETTING(name, parameters, arguments, forget) \
	INTERCEPTOR(int, name, parameters)              \
	{                                               \
		forget;                                 \
		return NEXT(name) arguments;            \
	}

FORGETTING(dup2, (int from, int fd), (from, fd), descriptor_forget(fd))
FORGETTING(dup3, (int from, int fd, int flags), (from, fd, flags), descriptor_forget(fd))
FORGETTING(closedir, (DIR * folder), (folder), descriptor_forget(folder ? dirfd(folder) : -1))
