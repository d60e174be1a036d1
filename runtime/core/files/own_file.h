/* own_file.h: a file of the tracer's, whose descriptor the program may close, or use for a file of its own. */
#ifndef RUNTIME_CORE_FILES_OWN_FILE_H
#define RUNTIME_CORE_FILES_OWN_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

struct own_file {
	char path[PATH_MAX];
	_Atomic int fd;
	dev_t device;
	ino_t inode;
	bool is_local; /* as file_is_local says */
};

/* These return 0 or an errno value. The second does nothing while the descriptor is still the file's. */
int own_file_create(struct own_file *file, mode_t mode);
int own_file_reopen(struct own_file *file);

bool own_file_is_open(const struct own_file *file);
void own_file_close(struct own_file *file);

#endif
