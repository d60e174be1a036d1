#include "runtime/loader/rebind.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/system/library.h"
#include "runtime/core/process/job.h"
#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"

/* The modules with MPI's wrappers, each with a symbol by which it is known. */
enum mpi_language { LANGUAGE_C, LANGUAGE_FORTRAN, LANGUAGE_NONE };
static const struct {
	const char *name, *symbol;
} modules[] = {{"mpi", "tracecc_mpi_c_routes"}, {"mpi-fortran", "tracecc_mpi_fortran_routes"}};

static bool starts_with(const char *name, const char *start)
{
	return *name == *start && strncmp(name, start, strlen(start)) == 0;
}

static bool is_runtime_name(const char *name)
{
	return starts_with(name, "tracecc_") || starts_with(name, "POMP2_") || starts_with(name, "pomp2_") ||
	       starts_with(name, "Extrae_") || starts_with(name, "extrae_");
}

static bool is_profiling(const char *name)
{
	return *name == 'P' || *name == 'p';
}

/* Profiling names count too, since an object that uses only those may be a PMPI library. */
static enum mpi_language language_of(const struct reference *reference)
{
	const char *name = reference->name + is_profiling(reference->name);
	if (!reference->imports_function)
		return LANGUAGE_NONE;
	if (starts_with(name, "MPI_") || starts_with(name, "MPIX_"))
		return LANGUAGE_C;
	bool fortran = starts_with(name, "mpi_") || starts_with(name, "mpix_") || starts_with(name, "mpir_");
	return fortran && name[strlen(name) - 1] == '_' ? LANGUAGE_FORTRAN : LANGUAGE_NONE;
}

/* Some PMPI libraries define PMPI_Init too, but none has a use for PMPI_Get_version. */
static bool is_mpi(const struct object *object)
{
	return object_find(object, "PMPI_Get_version");
}

bool rebind_is_part_of_mpi(const struct object *object)
{
	const char *file = basename(object->loaded.dlpi_name);
	return is_mpi(object) || object_find(object, "pmpi_get_version_") || starts_with(file, "libmpi_") ||
	       starts_with(file, "mca_") || starts_with(file, "libmca_") || starts_with(file, "liboshmem");
}

bool rebind_is_mpi_stub(const struct object *object)
{
	if (!(object_find(object, "MPI_Init") || object_find(object, "mpi_init_")) ||
	    object_find(object, "PMPI_Init") || object_find(object, "pmpi_init_"))
		return false;
	FOR_EACH_REFERENCE (reference, object)
		if (language_of(&reference) != LANGUAGE_NONE || starts_with(reference.name, "dlsym") ||
		    starts_with(reference.name, "dlvsym"))
			return false;
	return true;
}

/* Under tracerun, the preloaded library's own MPI functions report what is missed. */
static void say_unrecorded(const struct object *caller, const char *reason, const char *detail)
{
	const char *name = *caller->loaded.dlpi_name ? basename(caller->loaded.dlpi_name) : "the program";
	if (!preload_declines)
		say_once(JOB_MPI_MISSED, "the MPI calls of %s may not be recorded, and the program goes on: %s%s.",
		         name, reason, detail);
}

/* If the process has any other MPI, there is no telling which MPI a library's handles belong to. */
static bool uses_our_mpi(const struct object *caller)
{
	bool has_ours = false;
	const char *stub = NULL;
	struct object object;
	FOR_EACH_OBJECT (object) {
		if (object_is_tracecc(&object))
			continue;
		if (!is_mpi(&object)) {
			stub = rebind_is_mpi_stub(&object) ? object.loaded.dlpi_name : stub;
		} else if (strcmp(object.soname, MPI_SONAME) == 0) {
			has_ours = true;
		} else if (*object.loaded.dlpi_name) {
			say_unrecorded(caller, "Tracecc was not built for the MPI in ", object.loaded.dlpi_name);
			return false;
		}
	}
	if (has_ours && stub)
		say_unrecorded(caller, "there is a second MPI in ", *stub ? stub : "the program");
	return has_ours && !stub;
}

static bool find_module(enum mpi_language language, struct object *module)
{
	FOR_EACH_OBJECT (*module)
		if (object_find(module, modules[language].symbol))
			return true;
	return false;
}

static bool load_module(enum mpi_language language, const struct object *caller, struct object *module)
{
	const char *reason = "";
	if (find_module(language, module))
		return true;
	bool loaded = library_open(modules[language].name, &reason);
	if (!loaded)
		say_unrecorded(caller, reason, "");
	return loaded && find_module(language, module);
}

/* Finds a PMPI library that the object needs, but that was loaded after MPI, so that the wrappers do not call it. */
static bool find_own_tool(const struct object *object, struct object *tool)
{
	struct object other;
	for (unsigned i = 0; object_dependency(object, i, tool) && !is_mpi(tool); i++) {
		bool calls_profiling_names = false;
		FOR_EACH_REFERENCE (reference, tool)
			calls_profiling_names |=
				language_of(&reference) != LANGUAGE_NONE && is_profiling(reference.name);
		if (!calls_profiling_names || object_is_tracecc(tool) || rebind_is_part_of_mpi(tool))
			continue;
		FOR_EACH_OBJECT (other)
			if (is_mpi(&other) || other.loaded.dlpi_phdr == tool->loaded.dlpi_phdr)
				return is_mpi(&other);
	}
	return false;
}

static bool mpi_is_global(void)
{
	bool found = dlsym(RTLD_DEFAULT, "PMPI_Get_version");
	dlerror();
	return found;
}

/* The wrappers keep the addresses of a tool's functions, so the tool must not be unloaded. Calling dlopen by name would
 * make every static link warn. */
static void keep_loaded(const struct object *object)
{
	void *(*load)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
	if (load)
		load(object->loaded.dlpi_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	dlerror();
}

static void bind_to_wrappers(const struct object *object, enum mpi_language language, bool fresh)
{
	struct object program, module, tool;
	object_at(0, &program);
	if ((preload_declines && preload_declines()) || !uses_our_mpi(object) ||
	    !load_module(language, object, &module))
		return;
	bool has_tool = find_own_tool(object, &tool), is_tool = false;
	FOR_EACH_REFERENCE (reference, object) {
		if (language_of(&reference) != language || (!fresh && reference.kind != REFERENCE_TABLE))
			continue;
		is_tool |= is_profiling(reference.name);
		const void *target = object_find(&module, reference.name);
		if (target && object_find(&program, reference.name))
			target = object_find(&program, reference.name);
		/* A global MPI comes before the tool, unless RTLD_DEEPBIND was given. Only the loader knows which, so
		 * its binding stays. */
		if (target && has_tool && object_find(&tool, reference.name))
			target = mpi_is_global() ? NULL : object_find(&tool, reference.name);
		if (target && !object_redirect(object, &reference, target))
			say_unrecorded(object, "cannot change its reference to ", reference.name);
	}
	if (!is_tool || !fresh)
		return;
	if (*object->loaded.dlpi_name && !rebind_is_part_of_mpi(object))
		keep_loaded(object);
	if (find_module(LANGUAGE_C, &module))
		((void (*)(const struct object *))object_find(&module, "tracecc_mpi_routes_notice"))(object);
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
	if (strcmp(reference->name, "dlmopen") == 0 && (next_dlmopen = dlsym(RTLD_NEXT, "dlmopen")))
		object_redirect(object, reference, watched_dlmopen);
	if (strcmp(reference->name, "dlopen") == 0 && object_of(modules, &self) &&
	    self.loaded.dlpi_phdr == object->loaded.dlpi_phdr && (next_dlopen = dlsym(RTLD_NEXT, "dlopen")))
		object_redirect(object, reference, watched_dlopen);
}

/* `fresh`: none of the object's code has run, so its variables are as the loader left them. */
static void rebind(const struct object *object, bool fresh)
{
	int error = errno;
	thread_hidden++;
	bool calls[LANGUAGE_NONE + 1] = {false};
	struct object program;
	object_at(0, &program);
	FOR_EACH_REFERENCE (reference, object) {
		calls[language_of(&reference)] = true;
		const void *own =
			fresh && is_runtime_name(reference.name) ? object_find(&program, reference.name) : NULL;
		if (own)
			object_redirect(object, &reference, own);
		else if (starts_with(reference.name, "dl"))
			watch_loading(object, &reference);
	}
	/* MPI's own library calls some of its functions by name, always from within another call. */
	bool is_client = !object_is_tracecc(object) && !is_mpi(object);
	for (enum mpi_language language = LANGUAGE_C; language < LANGUAGE_NONE; language++)
		if (calls[language] && is_client)
			bind_to_wrappers(object, language, fresh);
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

/* The rank that the launcher gave. At exit, a process that never joined a job has become rank 0 of its own run. */
static uint32_t launch_rank;

/* Whether a library that was never corrected is bound to MPI itself, for a call that has a wrapper. */
static bool bypasses_wrappers(const struct object *object)
{
	struct object callee, module;
	if (object_is_tracecc(object) || rebind_is_part_of_mpi(object))
		return false;
	FOR_EACH_REFERENCE (reference, object) {
		enum mpi_language language = language_of(&reference);
		if (language != LANGUAGE_NONE && !is_profiling(reference.name) && reference.kind == REFERENCE_TABLE &&
		    *reference.word && object_of((void *)*reference.word, &callee) && rebind_is_part_of_mpi(&callee) &&
		    find_module(language, &module) && object_find(&module, reference.name))
			return true;
	}
	return false;
}

static void report_unseen_libraries(void)
{
	struct object object;
	if (has_namespace && rows_first)
		definition_note("A library was loaded into a namespace of its own, and is not recorded");
	if (!this_process.has_joined || !recording_includes(RECORD_MPI))
		return;
	FOR_EACH_OBJECT (object)
		if (object_is_ready(&object) && bypasses_wrappers(&object)) {
			const char *name = basename(object.loaded.dlpi_name);
			say_once("bypass", "the MPI calls of %s are not recorded; link it with tracecc.", name);
			definition_note("The MPI calls of %s are not recorded", name);
		}
}

/* A program can bypass every reference that is corrected here, by dlsym on the MPI library's own handle. */
static void report_missed_mpi(void)
{
	struct object object;
	int initialized = false;
	if (this_process.has_joined || launch_rank != 0 || !recording_includes(RECORD_MPI))
		return;
	FOR_EACH_OBJECT (object)
		if (strcmp(object.soname, MPI_SONAME) == 0 && object_is_ready(&object))
			((int (*)(int *))object_find(&object, "PMPI_Initialized"))(&initialized);
	if (!initialized)
		return;
	say_once(JOB_MPI_MISSED, JOB_MPI_MISSED ".");
	if (rows_first)
		definition_note("The program used MPI, but none of its calls was seen");
}

__attribute__((constructor(101))) static void program_starts(void)
{
	static struct observer of_mpi = {.finish = report_missed_mpi},
			       of_libraries = {.finish = report_unseen_libraries};
	struct object self;
	bool is_program = object_of(modules, &self) && !*self.loaded.dlpi_name;
	if (!is_program && !preload_declines)
		return;
	if (is_program && !object_find(&self, "tracecc_loader_rebind_all") && getauxval(AT_BASE))
		say_once("hidden",
		         "the program's link hid the runtime's names, so what its libraries do may be missing "
		         "from the trace; export those in share/tracecc/exported-symbols.list.");
	process_settings();
	launch_rank = this_process.id.rank;
	observer_add(&of_mpi);
	observer_add(&of_libraries);
	/* For the objects that did not call library_starts. */
	rebind_all();
}
