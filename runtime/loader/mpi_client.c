#include "runtime/loader/mpi_client.h"

#include <dlfcn.h>

#include "runtime/core/process/job.h"
#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/loader/mpi_module.h"

/* Under tracerun, the preloaded library's own MPI functions report what is missed. */
static void say_unrecorded(const struct object *caller, const char *reason, const char *detail)
{
	const char *name = *caller->loaded.dlpi_name ? basename(caller->loaded.dlpi_name) : "the program";
	if (!preload_declines && !mpi_library_is_part(caller))
		say_once(JOB_MPI_MISSED, "the MPI calls of %s may not be recorded, and the program goes on: %s%s.",
		         name, reason, detail);
}

/* Finds the process's MPI. If it has two, there is no telling which a library's handles belong to. */
static bool find_only_mpi(const struct object *caller, struct object *mpi)
{
	const char *second = NULL;
	bool found = false;
	struct object object;
	FOR_EACH_OBJECT (object) {
		bool is_shared_mpi = *object.loaded.dlpi_name && mpi_library_is_core(&object);
		if (is_shared_mpi && !found) {
			*mpi = object;
			found = true;
		} else if (is_shared_mpi || (!object_is_tracecc(&object) && mpi_library_is_stub(&object))) {
			second = object.loaded.dlpi_name;
		}
	}
	if (found && second)
		say_unrecorded(caller, "there is a second MPI in ", *second ? second : "the program");
	return found && !second;
}

/* Finds a PMPI library that the object needs, but that was loaded after MPI, so that the wrappers do not call it. */
static bool find_own_tool(const struct object *object, struct object *tool)
{
	struct object other;
	for (unsigned i = 0; object_dependency(object, i, tool) && !mpi_library_is_core(tool); i++) {
		bool calls_profiling_names = false;
		FOR_EACH_REFERENCE (reference, tool)
			calls_profiling_names |= mpi_library_language(&reference) != MPI_IN_NONE &&
			                         mpi_library_is_profiling(reference.name);
		if (!calls_profiling_names || object_is_tracecc(tool) || mpi_library_is_part(tool))
			continue;
		FOR_EACH_OBJECT (other)
			if (mpi_library_is_core(&other) || other.loaded.dlpi_phdr == tool->loaded.dlpi_phdr)
				return mpi_library_is_core(&other);
	}
	return false;
}

static bool mpi_is_global(void)
{
	bool found = dlsym(RTLD_DEFAULT, "PMPI_Get_version");
	dlerror();
	return found;
}

static void bind_to_wrappers(const struct object *object, const struct object *mpi, enum mpi_language language,
                             bool fresh)
{
	struct object program, module, tool;
	object_at(0, &program);
	const char *obstacle = mpi_module_load(mpi, language, &module);
	if (obstacle) {
		say_unrecorded(object, obstacle, "");
		return;
	}
	bool has_tool = find_own_tool(object, &tool), is_tool = false;
	FOR_EACH_REFERENCE (reference, object) {
		if (mpi_library_language(&reference) != language || (!fresh && reference.kind != REFERENCE_TABLE))
			continue;
		is_tool |= mpi_library_is_profiling(reference.name);
		/* A program may test a weak reference to see whether MPI has the call. */
		const void *target = *reference.word ? mpi_module_wrapper(&module, reference.name) : NULL;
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
	/* The wrappers keep the addresses of a tool's functions. */
	if (!mpi_library_is_part(object))
		object_keep(object);
	if (mpi_module_find(MPI_IN_C, &module))
		((void (*)(const struct object *))object_find(&module, RELEASE_NAME("mpi_routes_notice")))(object);
}

void mpi_client_bind(const struct object *object, bool fresh)
{
	struct object mpi;
	/* MPI's own library calls some of its functions by name, always from within another call. */
	if (object_is_tracecc(object) || mpi_library_is_core(object) || (preload_declines && preload_declines()) ||
	    !find_only_mpi(object, &mpi))
		return;
	bool calls[MPI_IN_NONE + 1] = {false};
	FOR_EACH_REFERENCE (reference, object)
		calls[mpi_library_language(&reference)] = true;
	for (enum mpi_language language = MPI_IN_C; language < MPI_IN_NONE; language++)
		if (calls[language])
			bind_to_wrappers(object, &mpi, language, fresh);
}

/* The rank that the launcher gave. At exit, a process that never joined a job has become rank 0 of its own run. */
static uint32_t launch_rank;

/* Whether a library that was never corrected is bound to MPI itself, for a call that has a wrapper. */
static bool bypasses_wrappers(const struct object *object)
{
	struct object callee, module;
	if (object_is_tracecc(object) || mpi_library_is_part(object))
		return false;
	FOR_EACH_REFERENCE (reference, object) {
		enum mpi_language language = mpi_library_language(&reference);
		if (language != MPI_IN_NONE && !mpi_library_is_profiling(reference.name) &&
		    reference.kind == REFERENCE_TABLE && *reference.word &&
		    object_of((void *)*reference.word, &callee) && mpi_library_is_part(&callee) &&
		    mpi_module_find(language, &module) && object_find(&module, reference.name))
			return true;
	}
	return false;
}

static void report_unseen_libraries(void)
{
	struct object object;
	if (!this_process.has_joined || !recording_includes(RECORD_MPI))
		return;
	FOR_EACH_OBJECT (object)
		if (object_is_ready(&object) && bypasses_wrappers(&object)) {
			const char *name = basename(object.loaded.dlpi_name);
			say_once("bypass", "the MPI calls of %s are not recorded; link it with tracecc.", name);
			definition_note("The MPI calls of %s are not recorded", name);
		}
}

/* Whether the executable holds a static MPI, and was linked without a layer's archive. */
static bool has_unwrapped_static_mpi(void)
{
	struct object program, module;
	object_at(0, &program);
	return (object_find(&program, "PMPI_Init") || object_find(&program, "PMPI_Init_thread")) &&
	       !mpi_module_find(MPI_IN_C, &module);
}

/* A program can bypass every reference that is corrected here, by dlsym on the MPI library's own handle. */
static void report_missed_mpi(void)
{
	struct object object;
	int initialized = false;
	if (this_process.has_joined || launch_rank != 0 || !recording_includes(RECORD_MPI))
		return;
	if (has_unwrapped_static_mpi())
		say_once(JOB_MPI_MISSED, "the calls of a static MPI are not recorded; link with tracecc, or name the "
		                         "libtracecc-mpi.a of its layer before it.");
	FOR_EACH_OBJECT (object)
		if (mpi_library_is_core(&object) && object_find(&object, "PMPI_Initialized") &&
		    object_is_ready(&object))
			((int (*)(int *))object_find(&object, "PMPI_Initialized"))(&initialized);
	if (!initialized)
		return;
	say_once(JOB_MPI_MISSED, JOB_MPI_MISSED ".");
	if (rows_first)
		definition_note("The program used MPI, but none of its calls was seen");
}

void mpi_client_watch(void)
{
	static struct observer of_program = {.finish = report_missed_mpi},
			       of_libraries = {.finish = report_unseen_libraries};
	launch_rank = this_process.id.rank;
	observer_add(&of_program);
	observer_add(&of_libraries);
}
