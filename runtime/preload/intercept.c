#include "runtime/preload/intercept.h"

#include <dlfcn.h>
#include <errno.h>

_Atomic unsigned intercept_sources;

/* The second call frees the message that the first one made. */
void intercept_clear_error(void)
{
	while (dlerror())
		continue;
}

const void *intercept_find_global(const char *name)
{
	void *found = dlsym(RTLD_DEFAULT, name);
	intercept_clear_error();
	return found;
}

/* Before glibc 2.36, RTLD_NEXT gives a name's oldest version, and the old condition variables have another layout. */
static void *modernise(const char *name, void *found)
{
	if (strncmp(name, "pthread_cond_", strlen("pthread_cond_")) != 0 ||
	    found != dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
		return found;
	void *newer = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
	return newer ? newer : found;
}

/* tracerun puts this library after those of the sources. */
any_function *intercept_find(const char *name)
{
	static THREAD_LOCAL volatile bool is_searching;
	if (is_searching)
		return NULL;
	int error = errno;
	is_searching = true;
	thread_hidden++;
	void *found = modernise(name, dlsym(RTLD_NEXT, name));
	intercept_clear_error();
	thread_hidden--;
	is_searching = false;
	errno = error;
	return (any_function *)found;
}

void intercept_close(void *frame)
{
	struct thread *thread = intercept_end(frame);
	if (thread)
		thread_release(thread);
}
