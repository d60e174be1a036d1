#include "base/system/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define FILE_NAME "libtracecc-%s.so"

bool library_find(const char *file, char path[PATH_MAX])
{
	Dl_info place;
	Dl_serinfo size;
	void *self;
	if (!dladdr1(FILE_NAME, &place, &self, RTLD_DL_LINKMAP) || dlinfo(self, RTLD_DI_SERINFOSIZE, &size) != 0)
		return false;
	/* The program's own malloc may not be ready yet. */
	Dl_serinfo folders[size.dls_size / sizeof size + 1];
	*folders = size;
	unsigned count = dlinfo(self, RTLD_DI_SERINFO, folders) == 0 ? size.dls_cnt : 0;
	bool found = false;
	for (const Dl_serpath *folder = folders->dls_serpath; count-- && !found; folder++)
		found = snprintf(path, PATH_MAX, "%s/%s", folder->dls_name, file) < PATH_MAX && access(path, R_OK) == 0;
	return found;
}

void *library_open_path(const char *path, const char **reason)
{
	/* Naming dlopen would make every static link warn. */
	void *(*load)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
	void *library = load ? load(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) : NULL;
	const char *error = dlerror();
	*reason = load ? error : "the program is linked statically";
	return library;
}

void *library_open(const char *name, const char **reason)
{
	char file[NAME_MAX], path[PATH_MAX];
	snprintf(file, sizeof file, FILE_NAME, name);
	/* dlopen would search its caller's run path, and a sanitizer that intercepts it is that caller. */
	return library_open_path(library_find(file, path) ? path : file, reason);
}
