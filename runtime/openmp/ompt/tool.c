#include "runtime/openmp/ompt/tool.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/core/process/process.h"
#include "runtime/core/record/thread.h"
#include "runtime/openmp/ompt/callbacks.h"

#define START_TOOL "ompt_start_tool"

static ompt_start_function *library_start; /* the library's own, which finds no tool or one that was loaded after it */
static char library_path[PATH_MAX];
static struct ompt_tool *other;
static ompt_lookup *library_lookup;
static ompt_set_callback *library_set;
static int results[OMPT_EVENTS]; /* of setting our callbacks */
static bool other_has_set[OMPT_EVENTS];

static bool is_ours(int event)
{
	return event >= 0 && event < OMPT_EVENTS && ompt_callbacks[event];
}

static int set_for_other(int event, ompt_function *callback)
{
	if (is_ours(event)) {
		ompt_others[event] = callback;
		return results[event];
	}
	if (event >= 0 && event < OMPT_EVENTS)
		other_has_set[event] = true;
	return library_set(event, callback);
}

static int get_for_other(int event, ompt_function **callback)
{
	if (!is_ours(event))
		return ((ompt_get_callback *)library_lookup("ompt_get_callback"))(event, callback);
	if (ompt_others[event])
		*callback = ompt_others[event];
	return ompt_others[event] != NULL;
}

static ompt_function *look_up_for_other(const char *name)
{
	return strcmp(name, "ompt_set_callback") == 0   ? (ompt_function *)set_for_other
	       : strcmp(name, "ompt_get_callback") == 0 ? (ompt_function *)get_for_other
	                                                : library_lookup(name);
}

static void dismiss_other(void)
{
	for (int event = 0; event < OMPT_EVENTS; event++) {
		ompt_others[event] = NULL;
		if (other_has_set[event])
			library_set(event, NULL);
	}
	other = NULL;
}

static int initialize(ompt_lookup *lookup, int device, ompt_data *data)
{
	(void)data;
	library_lookup = lookup;
	library_set = (ompt_set_callback *)lookup("ompt_set_callback");
	ompt_library.get_task_info = (ompt_get_task_info *)lookup("ompt_get_task_info");
	for (int event = 0; event < OMPT_EVENTS; event++)
		if (ompt_callbacks[event])
			results[event] = library_set(event, ompt_callbacks[event]);
	if (other && !other->initialize(look_up_for_other, device, &other->data))
		dismiss_other();
	ompt_library.is_shared = other;
	return true;
}

static void finalize(ompt_data *data)
{
	(void)data;
	if (other && other->finalize)
		other->finalize(&other->data);
}

static struct ompt_tool *try_library(const char *path, unsigned version, const char *name)
{
	/* Calling dlopen by name would make every static link warn. */
	void *(*load)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
	void *library = load ? load(path, RTLD_LAZY) : NULL;
	ompt_start_function *start = library ? (ompt_start_function *)dlsym(library, START_TOOL) : NULL;
	struct ompt_tool *tool = start ? start(version, name) : NULL;
	if (library && !tool)
		dlclose(library);
	return tool;
}

/* Searches as the library would have: the process, OMP_TOOL_LIBRARIES, and then LLVM's race detector. */
static struct ompt_tool *start_other(unsigned version, const char *name)
{
	ompt_start_function *start = (ompt_start_function *)dlsym(RTLD_DEFAULT, START_TOOL);
	struct ompt_tool *tool = (start ? start : library_start)(version, name);
	char path[PATH_MAX + NAME_MAX];
	size_t length;
	for (const char *list = getenv("OMP_TOOL_LIBRARIES"); !tool && list && *list; list += length + !!list[length]) {
		length = strcspn(list, ":");
		snprintf(path, sizeof path, "%.*s", (int)length, list);
		tool = length ? try_library(path, version, name) : NULL;
	}
	if (tool || !dlsym(RTLD_DEFAULT, "__tsan_init"))
		return tool;
	snprintf(path, sizeof path, "%.*slibarcher.so", (int)(basename(library_path) - library_path), library_path);
	tool = try_library("libarcher.so", version, name);
	return tool ? tool : try_library(path, version, name);
}

static struct ompt_tool *start(unsigned version, const char *name)
{
	static struct ompt_tool ours = {initialize, finalize, 0};
	int error = errno;
	other = start_other(version, name);
	dlerror();
	process_settings();
	errno = error;
	return recording_includes(RECORD_OPENMP) ? &ours : other;
}

void ompt_tool_offer(const struct object *library, const struct reference *reference)
{
	ompt_start_function *own = (ompt_start_function *)object_find(library, START_TOOL);
	struct object served;
	/* The library that was served may have been unloaded, and this one be in its place. */
	if (!own || (library_start && library_start != own && object_of((void *)library_start, &served) &&
	             object_find(&served, START_TOOL) == (void *)library_start))
		return;
	library_start = own;
	snprintf(library_path, sizeof library_path, "%s", library->loaded.dlpi_name);
	ompt_library.start = UINTPTR_MAX;
	for (const ElfW(Phdr) *segment = library->loaded.dlpi_phdr;
	     segment < library->loaded.dlpi_phdr + library->loaded.dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && *library->loaded.dlpi_name) {
			ompt_library.start = library->loaded.dlpi_addr + segment->p_vaddr;
			ompt_library.bytes = segment->p_memsz;
		}
	object_redirect(library, reference, (const void *)start);
}
