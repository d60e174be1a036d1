#include "runtime/core/files/own_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/system/file.h"

/* Descriptors this high stay clear of those that programs take for granted. */
enum { FIRST_DESCRIPTOR = 200 };

static int open_high(struct own_file *file, int flags, mode_t mode)
{
	int low = open(file->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, mode);
	if (low < 0)
		return errno;
	int high = fcntl(low, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
	if (high >= 0)
		close(low);
	file->fd = high >= 0 ? high : low;
	struct stat status = {0};
	fstat(file->fd, &status);
	file->device = status.st_dev;
	file->inode = status.st_ino;
	return 0;
}

int own_file_create(struct own_file *file, mode_t mode)
{
	int error = open_high(file, O_CREAT | O_EXCL, mode);
	file->is_local = !error && file_is_local(file->fd);
	return error;
}

bool own_file_is_open(const struct own_file *file)
{
	struct stat status;
	return fstat(file->fd, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode;
}

int own_file_reopen(struct own_file *file)
{
	return own_file_is_open(file) ? 0 : open_high(file, 0, 0);
}

void own_file_close(struct own_file *file)
{
	if (own_file_is_open(file))
		close(file->fd);
	*file = (struct own_file){.fd = -1};
}
