#include "base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { WORTH_RESERVING = 128 << 10 };

int file_check_size(uint64_t size)
{
	struct rlimit limit;
	return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur ? EFBIG : 0;
}

bool file_is_local(int fd)
{
	struct statfs disk;
	return fstatfs(fd, &disk) == 0 && (disk.f_type == EXT4_SUPER_MAGIC || disk.f_type == XFS_SUPER_MAGIC ||
	                                   disk.f_type == TMPFS_MAGIC || disk.f_type == OVERLAYFS_SUPER_MAGIC);
}

uint64_t file_free_bytes(int fd)
{
	struct statfs disk;
	return fstatfs(fd, &disk) == 0 && disk.f_blocks ? disk.f_bavail * (uint64_t)disk.f_bsize : UINT64_MAX;
}

int file_write_parts(int fd, struct iovec *parts, int count, uint64_t offset, bool is_local)
{
	size_t size = 0;
	for (int i = 0; i < count; i++)
		size += parts[i].iov_len;
	int error = file_check_size(offset + size);
	/* Otherwise ext4 reserves page by page, which takes a third of the write's time. */
	if (!error && is_local && size >= WORTH_RESERVING)
		fallocate(fd, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);

	for (size_t done = 0; !error && done < size;) {
		ssize_t written = pwritev(fd, parts, count, (off_t)(offset + done));
		if (written == 0 || (written < 0 && errno != EINTR))
			error = written == 0 ? ENOSPC : errno;
		for (int i = 0; i < count && written > 0; i++) {
			size_t taken = (size_t)written < parts[i].iov_len ? (size_t)written : parts[i].iov_len;
			parts[i] = (struct iovec){(char *)parts[i].iov_base + taken, parts[i].iov_len - taken};
			written -= (ssize_t)taken;
			done += taken;
		}
	}
	return error;
}

int file_write(int fd, const void *data, size_t size, uint64_t offset)
{
	return file_write_parts(fd, &(struct iovec){(void *)data, size}, 1, offset, false);
}

size_t file_read(int fd, void *data, size_t size, uint64_t offset)
{
	size_t done = 0;
	while (done < size) {
		ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
		if (got > 0)
			done += (size_t)got;
		else if (got == 0 || errno != EINTR)
			break;
	}
	return done;
}

int file_claim(const char *from, const char *to)
{
	if (link(from, to) == 0)
		return unlink(from) == 0 ? 0 : errno;
	/* Some file systems have no hard links. */
	int fd = errno == EEXIST ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	return fd >= 0 && close(fd) == 0 && rename(from, to) == 0 ? 0 : errno;
}

void file_folder(const char *path, char *folder, size_t size)
{
	const char *slash = strrchr(path, '/');
	snprintf(folder, size, "%.*s", slash && slash > path ? (int)(slash - path) : 1, slash ? path : ".");
}

const char *file_below(const char *folder, const char *path)
{
	size_t length = folder ? strlen(folder) : 0;
	return length && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

size_t file_stem(const char *path, const char *suffix)
{
	size_t length = strlen(path), cut = strlen(suffix);
	return length >= cut && strcmp(path + length - cut, suffix) == 0 ? length - cut : length;
}

int publish_write(const char *temporary, const void *data, size_t size)
{
	int fd = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);
	if (fd < 0)
		return errno;
	int error = file_write(fd, data, size, 0);
	return close(fd) != 0 && !error ? errno : error;
}

int publish_rename(const char *temporary, const char *path, int error)
{
	if (!error && rename(temporary, path) != 0)
		error = errno;
	if (error)
		unlink(temporary);
	return error;
}

int publish_bytes(const char *path, const void *data, size_t size)
{
	char temporary[PATH_MAX + sizeof PUBLISH_PART_SUFFIX];
	snprintf(temporary, sizeof temporary, "%s" PUBLISH_PART_SUFFIX, path);
	return publish_rename(temporary, path, publish_write(temporary, data, size));
}
