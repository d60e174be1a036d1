#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/system/file.h"

int file_list(const char *folder, bool (*visit)(const char *name, void *context), void *context)
{
	_Alignas(struct dirent64) char entries[4096];
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return errno;
	bool goes_on = true;
	for (ssize_t bytes; goes_on && (bytes = getdents64(fd, entries, sizeof entries)) > 0;)
		for (const char *at = entries; goes_on && at < entries + bytes;
		     at += ((const struct dirent64 *)at)->d_reclen)
			goes_on = visit(at + offsetof(struct dirent64, d_name), context);
	close(fd);
	return 0;
}
