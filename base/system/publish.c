#include "base/system/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system/file.h"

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
