#include "paraver-writer/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

void *library_open(const char *name, const char **reason)
{
	char file[NAME_MAX];
	snprintf(file, sizeof file, "libtracecc-%s.so", name);

	/* Naming dlopen would make every static link warn. */
	void *(*load)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
	void *library = load ? load(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) : NULL;
	const char *error = dlerror();
	*reason = load ? error : "the program is linked statically";
	return library;
}
