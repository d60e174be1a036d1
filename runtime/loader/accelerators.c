#include "runtime/loader/accelerators.h"

#include <dlfcn.h>

#include "runtime/core/process/plugins.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/record/thread.h"

static bool is_watching;
static _Atomic unsigned unrecorded; /* sources that the program uses */

static bool calls_openacc(const struct object *object)
{
	FOR_EACH_REFERENCE (reference, object)
		if (reference.imports_function && name_starts_with(reference.name, "GOACC_"))
			return true;
	return false;
}

static void *load(enum record_source source, const char *name)
{
	void *plugin = recording_includes(source) ? plugins_load_needed(name) : NULL;
	if (!plugin)
		unrecorded |= source;
	return plugin;
}

void accelerators_notice(const struct object *object)
{
	if (!is_watching)
		return;
	if (name_starts_with(object->soname, "libcuda.so") && !recording_includes(RECORD_CUDA))
		unrecorded |= RECORD_CUDA;
	if (object_find(object, "clFinish"))
		load(RECORD_OPENCL, "opencl");
	void *plugin = calls_openacc(object) ? load(RECORD_OPENACC, "openacc") : NULL;
	void (*attach)(void) = plugin ? (void (*)(void))dlsym(plugin, OPENACC_ATTACH) : NULL;
	if (attach)
		attach();
}

static void note_unrecorded(void)
{
	struct thread *thread = unrecorded && rows_first ? thread_acquire() : NULL;
	if (!thread)
		return;
	if (unrecorded & RECORD_CUDA)
		definition_note(
			"GPU work was not recorded, though CUDA's driver was loaded; TRACECC_RECORD=+cuda records it");
	if (unrecorded & RECORD_OPENCL && recording_includes(RECORD_OPENCL))
		definition_note("OpenCL was not recorded, since Tracecc was built without it");
	if (unrecorded & RECORD_OPENACC && recording_includes(RECORD_OPENACC))
		definition_note("OpenACC was not recorded, since Tracecc was built without it");
	thread_release(thread);
}

void accelerators_watch(void)
{
	static struct observer observer = {.finish = note_unrecorded, .finishes_alone = true};
	observer_add(&observer);
	is_watching = true;
}
