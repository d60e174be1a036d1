#include "runtime/loader/rebind.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/loader/accelerators.h"
#include "runtime/loader/mpi_client.h"
#include "runtime/loader/mpi_library.h"

static bool is_runtime_name(const char *name)
{
	return name_starts_with(name, "tracecc_") || name_starts_with(name, "POMP2_") ||
	       name_starts_with(name, "pomp2_") || name_starts_with(name, "Extrae_") ||
	       name_starts_with(name, "extrae_");
}

static void rebind_from(unsigned index);
static _Atomic bool has_namespace;
static void *(*_Atomic next_dlopen)(const char *file, int mode),
	*(*_Atomic next_dlmopen)(Lmid_t space, const char *file, int mode);

/* For a plug-in without start files, which never calls library_starts. */
static void *watched_dlopen(const char *file, int mode)
{
	unsigned count = 0;
	for (struct object object; object_at(count, &object);)
		count++;
	void *library = next_dlopen(file, mode);
	if (library)
		rebind_from(count);
	return library;
}

/* It must end in a tail call: the C library searches the run path of its caller. */
static void *watched_dlmopen(Lmid_t space, const char *file, int mode)
{
	if (space != LM_ID_BASE && file && !(preload_declines && preload_declines())) {
		say_once("dlmopen", "%s is loaded into a namespace of its own, so what it does is not recorded.", file);
		has_namespace = true;
	}
	return next_dlmopen(space, file, mode);
}

/* dlopen is watched only in the object that holds this code, so that its caller's run path stays the same. */
static void watch_loading(const struct object *object, const struct reference *reference)
{
	struct object self;
	if (!reference->imports_function || reference->kind != REFERENCE_TABLE)
		return;
	void *next;
	if (strcmp(reference->name, "dlmopen") == 0 && (next = dlsym(RTLD_NEXT, "dlmopen"))) {
		next_dlmopen = next;
		object_redirect(object, reference, watched_dlmopen);
	}
	if (strcmp(reference->name, "dlopen") == 0 && object_of(&has_namespace, &self) &&
	    self.loaded.dlpi_phdr == object->loaded.dlpi_phdr && (next = dlsym(RTLD_NEXT, "dlopen"))) {
		next_dlopen = next;
		object_redirect(object, reference, watched_dlopen);
	}
}

/* `fresh`: none of the object's code has run, so its variables are as the loader left them. */
static void rebind(const struct object *object, bool fresh)
{
	int error = errno;
	thread_hidden++;
	bool calls_mpi = false;
	struct object program;
	object_at(0, &program);
	FOR_EACH_REFERENCE (reference, object) {
		calls_mpi |= mpi_library_language(&reference) != MPI_IN_NONE;
		const void *own =
			fresh && is_runtime_name(reference.name) ? object_find(&program, reference.name) : NULL;
		if (own)
			object_redirect(object, &reference, own);
		else if (name_starts_with(reference.name, "dl"))
			watch_loading(object, &reference);
	}
	if (calls_mpi)
		mpi_client_bind(object, fresh);
	if (rebind_openmp)
		rebind_openmp(object);
	accelerators_notice(object);
	thread_hidden--;
	errno = error;
}

static void rebind_from(unsigned index)
{
	for (struct object object; object_at(index, &object); index++)
		if (object_is_ready(&object))
			rebind(&object, false);
}

void rebind_all(void)
{
	rebind_from(0);
}

void rebind_fresh(const void *address)
{
	struct object object;
	if (object_of(address, &object))
		rebind(&object, true);
}

/* glibc's start-up code in each library calls this, if it is defined, before the library's constructors. It is meant for
 * gprof: see runtime/bare/gprof_start.c. */
PUBLIC __attribute__((weak)) void library_starts(void) __asm__("__gmon_start__");
void library_starts(void)
{
	rebind_fresh(__builtin_return_address(0));
}

static void note_namespace(void)
{
	if (has_namespace && rows_first)
		definition_note("A library was loaded into a namespace of its own, and is not recorded");
}

__attribute__((constructor(101))) static void program_starts(void)
{
	static struct observer observer = {.finish = note_namespace};
	struct object self;
	bool is_program = object_of(&has_namespace, &self) && !*self.loaded.dlpi_name;
	if (!is_program && !preload_declines)
		return;
	if (is_program && !object_find(&self, "tracecc_loader_rebind_all") && getauxval(AT_BASE))
		say_once("hidden",
		         "the program's link hid the runtime's names, so what its libraries do may be missing "
		         "from the trace; export those in share/tracecc/exported-symbols.list.");
	process_settings();
	observer_add(&observer);
	mpi_client_watch();
	accelerators_watch();
	/* For the objects that did not call library_starts. */
	rebind_all();
}
