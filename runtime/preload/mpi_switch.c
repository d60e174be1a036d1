/* mpi_switch.c: a stub for each wrapped function of MPI-3, for the callers that the loader module does not redirect,
 * such as those that use dlsym. At its first call, a stub looks at the MPI that the program has loaded. From then on it
 * jumps to that MPI's layer or, without one, straight to MPI. Newer functions have no stub, since a program may look
 * for them to learn what its MPI can do. */
#include <dlfcn.h>
#include <errno.h>

#include "runtime/core/system/registers.h"
#include "runtime/loader/mpi_module.h"
#include "runtime/preload/intercept.h"
#include "runtime/preload/preload.h"

/* MPI's arguments are all integers or pointers. */
typedef long mpi_function(REGISTER_PARAMETERS);

/* What the program would have called. A plug-in's libraries are not in the global scope. */
static void *find_loaded(const char *name)
{
	return dlsym(RTLD_NEXT, name) ?: object_find_first(name, &(struct object){0});
}

static void *find_wrapper(enum mpi_language language, const char *name)
{
	struct object mpi, module;
	/* Some PMPI tools define PMPI_Init too, but only MPI itself defines this function. */
	void *function = find_loaded("PMPI_Get_version") ?: find_loaded(name);
	if (!function || !object_of(function, &mpi))
		return NULL;
	const char *obstacle = mpi_module_load(&mpi, language, &module);
	if (obstacle)
		preload_notice_other_mpi(obstacle);
	return obstacle ? NULL : mpi_module_wrapper(&module, name);
}

/* For a program that has no MPI, but looked a name up and found our stub. */
static long fail(REGISTER_PARAMETERS)
{
	(void)(long[]){REGISTER_ARGUMENTS};
	return 1;
}

static __attribute__((noinline)) mpi_function *choose(enum mpi_language language, const char *name,
                                                      mpi_function **choice)
{
	int error = errno;
	thread_hidden++;
	void *function = preload_declines() ? NULL : find_wrapper(language, name);
	if (!function)
		function = find_loaded(name);
	intercept_clear_error();
	thread_hidden--;
	errno = error;
	__atomic_store_n(choice, (mpi_function *)function, __ATOMIC_RELEASE);
	return function ? (mpi_function *)function : fail;
}

#define STUB(language, name)                                                         \
	PUBLIC long name(REGISTER_PARAMETERS)                                        \
	{                                                                            \
		static mpi_function *choice;                                         \
		mpi_function *function = __atomic_load_n(&choice, __ATOMIC_ACQUIRE); \
		if (UNLIKELY(!function))                                             \
			function = choose(language, #name, &choice);                 \
		return function(REGISTER_ARGUMENTS);                                 \
	}

#define STUBS(Name, name)                   \
	STUB(MPI_IN_C, MPI_##Name)          \
	STUB(MPI_IN_FORTRAN, mpi_##name##_) \
	STUB(MPI_IN_F08, mpi_##name##_f08_) \
	STUB(MPI_IN_F08, mpi_##name##_f08ts_)

STUBS(Init, init)
STUBS(Init_thread, init_thread)
STUBS(Finalize, finalize)
STUBS(Pcontrol, pcontrol)

#define ONLY_MPI_3
#define UNIQUE(...)
#define CALL(Name, name, ...) STUBS(Name, name)
#define COUNTED CALL
#include "runtime/mpi/calls.def"
