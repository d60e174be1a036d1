#include "paraver-writer/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FILE_NAME "libtracecc-%s.so"

/* dlopen would search its caller's run path, and a sanitizer that intercepts it is that caller. */
static bool search(const char *name, char path[PATH_MAX])
{
	Dl_info place;
	Dl_serinfo size, *folders;
	void *self;
	if (!dladdr1(FILE_NAME, &place, &self, RTLD_DL_LINKMAP) || dlinfo(self, RTLD_DI_SERINFOSIZE, &size) != 0 ||
	    !(folders = malloc(size.dls_size)))
		return false;
	*folders = size;
	unsigned count = dlinfo(self, RTLD_DI_SERINFO, folders) == 0 ? size.dls_cnt : 0;
	bool found = false;
	for (const Dl_serpath *folder = folders->dls_serpath; count-- && !found; folder++)
		found = snprintf(path, PATH_MAX, "%s/" FILE_NAME, folder->dls_name, name) < PATH_MAX &&
		        access(path, R_OK) == 0;
	free(folders);
	return found;
}

void *library_open(const char *name, const char **reason)
{
	/* Naming dlopen would make every static link warn. */
	void *(*load)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
	char path[PATH_MAX];
	if (!load || !search(name, path))
		snprintf(path, sizeof path, FILE_NAME, name);
	void *library = load ? load(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) : NULL;
	const char *error = dlerror();
	*reason = load ? error : "the program is linked statically";
	return library;
}
