/* bind.c: brings each loaded object's OpenMP to the adapter for its library.
 *
 * No name of an OpenMP library is defined here, so a program finds only what it would find untraced. Instead a reference
 * that the loader has bound, or will bind, to such a library is redirected, and still reaches that very function. */
#include <dlfcn.h>

#include "runtime/loader/rebind.h"
#include "runtime/openmp/gomp/gate.h"
#include "runtime/openmp/ompt/static_loop.h"
#include "runtime/openmp/ompt/tool.h"

#define THREAD_NUMBER "omp_get_thread_num"

/* Links ask for the module by this name. */
PUBLIC const bool tracecc_sees_openmp = true;

static bool is_same(const struct object *a, const struct object *b)
{
	return a->loaded.dlpi_phdr == b->loaded.dlpi_phdr;
}

static bool is_openmp_name(const struct reference *reference)
{
	return reference->imports_function && reference->kind == REFERENCE_TABLE &&
	       (name_starts_with(reference->name, "GOMP_") || name_starts_with(reference->name, "omp_"));
}

static bool find_dependency(const struct object *object, const char *name, struct object *library)
{
	for (unsigned i = 0; object_dependency(object, i, library); i++)
		if (object_find(library, name))
			return true;
	return false;
}

static bool is_needed(const struct object *object)
{
	struct object other, needed;
	FOR_EACH_OBJECT (other)
		for (unsigned i = 0; object_dependency(&other, i, &needed); i++)
			if (is_same(&needed, object))
				return true;
	return false;
}

/* Finds the object to which the loader will bind a name at its first call. False if that is not certain. */
static bool predict(const struct object *object, const char *name, struct object *library)
{
	struct object own, other;
	unsigned definers = 0;
	FOR_EACH_OBJECT (other)
		definers += object_find(&other, name) != NULL;
	void *global = dlsym(RTLD_DEFAULT, name);
	dlerror();
	bool has_own = find_dependency(object, name, &own);
	/* With RTLD_DEEPBIND, which cannot be seen, a plug-in's own library would come first. */
	if (global)
		return object_of(global, library) &&
		       (!has_own || is_same(&own, library) || object_came_with_program(object));
	/* A library that a plug-in needs is bound in the order of that plug-in's libraries. */
	*library = own;
	return has_own && (definers == 1 || !is_needed(object));
}

/* Returns the function that a reference reaches, and its object; NULL if unknown. */
static void *find_target(const struct object *object, const struct reference *reference, const char *version,
                         struct object *library)
{
	void *bound = (void *)*reference->word;
	if (!bound || !object_of(bound, library))
		return NULL;
	if (!is_same(library, object))
		return bound;
	return predict(object, reference->name, library) ? object_find_version(library, reference->name, version)
	                                                 : NULL;
}

/* The object's other references are bound now too, lest a library that is loaded later take only those. */
static void bind_reference(const struct object *object, const struct reference *reference)
{
	struct object library;
	const char *version = object_version_of(object, reference);
	void *target = find_target(object, reference, version, &library);
	struct gomp_callees callees = {.real = (gomp_function *)target};
	if (!target || object_is_tracecc(&library) ||
	    !(callees.thread_number = (int (*)(void))object_find(&library, THREAD_NUMBER)) ||
	    !(callees.team_size = (int (*)(void))object_find(&library, "omp_get_num_threads")))
		return;
	const struct gomp_entry *entry = gomp_entry_named(reference->name);
	if (entry && entry->test)
		callees.test = (int (*)(void *))object_find_version(&library, entry->test, version);
	/* LLVM's library has libgomp's entry points too, and reports them through OMPT. */
	if (entry && target == object_find_version(&library, reference->name, version) &&
	    (entry->test ? callees.test != NULL : !object_find(&library, "ompt_start_tool")))
		target = gomp_gate_for(entry, &callees);
	object_redirect(object, reference, target);
}

static void bind_static_loop(const struct object *object, const struct reference *reference)
{
	struct object library;
	void *target = find_target(object, reference, object_version_of(object, reference), &library);
	bool has_ompt = target && !object_is_tracecc(&library) && object_find(&library, "ompt_start_tool") &&
	                target == object_find(&library, reference->name);
	const void *gate = has_ompt ? static_loop_gate(reference->name, target) : NULL;
	if (gate)
		object_redirect(object, reference, gate);
}

void rebind_openmp(const struct object *object)
{
	if (!recording_includes(RECORD_OPENMP) || object_is_tracecc(object) || (preload_declines && preload_declines()))
		return;
	FOR_EACH_REFERENCE (reference, object)
		if (is_openmp_name(&reference))
			bind_reference(object, &reference);
		else if (reference.imports_function && reference.kind == REFERENCE_TABLE &&
		         name_starts_with(reference.name, STATIC_LOOP_ENTRY))
			bind_static_loop(object, &reference);
		else if (strcmp(reference.name, "ompt_start_tool") == 0 && object_find(object, "__kmpc_fork_call"))
			ompt_tool_offer(object, &reference);
}

/* For a plainly built program that loads a library that the wrappers built. Elsewhere the loader has done it. */
__attribute__((constructor(101))) static void bind_loaded(void)
{
	struct object object;
	if (!preload_declines && object_of(&openmp_constructs, &object) && *object.loaded.dlpi_name)
		FOR_EACH_OBJECT (object)
			if (object_is_ready(&object))
				rebind_openmp(&object);
}
