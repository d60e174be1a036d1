/* file.h: complete reads and writes, and paths. A function that returns an int gives 0 or an errno value. */
#ifndef BASE_SYSTEM_FILE_H
#define BASE_SYSTEM_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

/* EFBIG if a file of this size would exceed RLIMIT_FSIZE, in which case a write would raise a fatal signal. */
int file_check_size(uint64_t size);

int file_write(int fd, const void *data, size_t size, uint64_t offset);

/* Whether the file system is on this node and writes in place, so that reserving space is quick and reliable. */
bool file_is_local(int fd);

/* The space left on a file's disk; UINT64_MAX if that is not known. */
uint64_t file_free_bytes(int fd);

/* Calls `visit` with each name in a folder, until it returns false. Unlike opendir, it does not call malloc. */
int file_list(const char *folder, bool (*visit)(const char *name, void *context), void *context);

/* Writes the parts one after the other. Modifies `parts`. */
int file_write_parts(int fd, struct iovec *parts, int count, uint64_t offset, bool is_local);

/* Returns how many bytes could be read. */
size_t file_read(int fd, void *data, size_t size, uint64_t offset);

/* Renames a file, unless the name is taken (EEXIST). Of several processes that want one name, only one gets it. */
int file_claim(const char *from, const char *to);

/* Writes the folder part of a path, "." if it has none. */
void file_folder(const char *path, char *folder, size_t size);

/* The rest of a path below `folder`, or all of it if it lies elsewhere or `folder` is NULL. */
const char *file_below(const char *folder, const char *path);

/* The length of `path` without `suffix`, or its whole length if it ends otherwise. */
size_t file_stem(const char *path, const char *suffix);

/* A published file is written under a temporary name, and appears under its own only when whole. */
#define PUBLISH_PART_SUFFIX ".part"

/* Creates or overwrites a temporary file, but not through a link. */
int publish_write(const char *temporary, const void *data, size_t size);

/* Renames the temporary file to `path`; but removes it if that fails, or if writing it ended in `error`. */
int publish_rename(const char *temporary, const char *path, int error);

/* Both steps, by way of `path` with PUBLISH_PART_SUFFIX. */
int publish_bytes(const char *path, const void *data, size_t size);

#endif
