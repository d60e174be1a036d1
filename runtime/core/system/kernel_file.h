/* kernel_file.h: the short texts of /proc and /sys, read without malloc. */
#ifndef RUNTIME_CORE_SYSTEM_KERNEL_FILE_H
#define RUNTIME_CORE_SYSTEM_KERNEL_FILE_H

#include <fcntl.h>
#include <unistd.h>

/* Returns `text`, which is empty if the file cannot be read. */
static inline char *kernel_file_read(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
	text[length > 0 ? length : 0] = '\0';
	if (fd >= 0)
		close(fd);
	return text;
}

#endif
