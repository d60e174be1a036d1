/* mpi_switch.c: a stub for each function of the MPI layer. At its first call, a stub looks at the MPI that the program
 * has loaded. From then on it jumps to the layer, or straight to that MPI if it has another binary interface. So no
 * program loads an MPI that it did not ask for. The build lists the layer's names in mpi_names.h. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

#include "runtime/core/run/say.h"
#include "runtime/loader/object.h"
#include "runtime/preload/intercept.h"
#include "runtime/preload/preload.h"

/* MPI's arguments are all integers or pointers. On x86-64 the stub is known to make a tail call, which leaves stack
 * arguments and the program's return address in place. Elsewhere it passes 14 arguments on. */
#if defined(__x86_64__)
#define PARAMETERS long a, long b, long c, long d, long e, long f
#define ARGUMENTS a, b, c, d, e, f
#else
#define PARAMETERS \
	long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m, long n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n
#endif

typedef long mpi_function(PARAMETERS);

/* What the program would have called. A plug-in's libraries are not in the global scope. */
static void *find_loaded(const char *name)
{
	void *found = dlsym(RTLD_NEXT, name);
	struct object object;
	for (unsigned index = 1; !found && object_at(index, &object); index++)
		found = object_is_tracecc(&object) ? NULL : object_find(&object, name);
	return found;
}

static void *find_in_layer(const char *module, const char *name)
{
	char path[PATH_MAX];
	size_t length;
	const char *folder = preload_folder(&length);
	snprintf(path, sizeof path, "%.*slibtracecc-%s.so", (int)length, folder, module);
	void *layer = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
	if (!layer)
		say_once("mpi-layer", "MPI's calls are not recorded, and the program goes on: %s.", dlerror());
	return layer ? dlsym(layer, name) : NULL;
}

static bool speaks_our_interface(const char *name)
{
	static _Atomic bool does;
	if (does)
		return true;
	/* Some PMPI tools define PMPI_Init too, but only MPI itself defines this function. */
	void *function = find_loaded("PMPI_Get_version");
	struct object library;
	if (function && object_of(function, &library) && strcmp(library.soname, MPI_SONAME) == 0) {
		does = true;
		return true;
	}
	if ((function = find_loaded(name)) && object_of(function, &library))
		preload_notice_other_mpi(library.loaded.dlpi_name, MPI_SONAME);
	return false;
}

/* For a program that has no MPI, but looked a name up and found our stub. */
static long fail(PARAMETERS)
{
	(void)(long[]){ARGUMENTS};
	return 1;
}

static __attribute__((noinline)) mpi_function *choose(const char *module, const char *name, mpi_function **choice)
{
	int error = errno;
	thread_hidden++;
	void *function = !preload_declines() && speaks_our_interface(name) ? find_in_layer(module, name) : NULL;
	if (!function)
		function = find_loaded(name);
	intercept_clear_error();
	thread_hidden--;
	errno = error;
	__atomic_store_n(choice, (mpi_function *)function, __ATOMIC_RELEASE);
	return function ? (mpi_function *)function : fail;
}

#define MPI_NAME(module, name)                                                       \
	PUBLIC long name(PARAMETERS)                                                 \
	{                                                                            \
		static mpi_function *choice;                                         \
		mpi_function *function = __atomic_load_n(&choice, __ATOMIC_ACQUIRE); \
		if (UNLIKELY(!function))                                             \
			function = choose(module, #name, &choice);                   \
		return function(ARGUMENTS);                                          \
	}
#include "mpi_names.h"
#include "runtime/core/process/process.h"
