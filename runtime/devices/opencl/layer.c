/* layer.c: this library as a layer of the OpenCL loader, so it sees the calls however the program found libOpenCL. */
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/process/plugins.h"
#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"
#include "runtime/devices/opencl/queue.h"
#include "runtime/loader/object.h"

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

static const char layers_variable[] = "OPENCL_LAYERS";

const cl_icd_dispatch *driver;

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out)
{
	static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
	if (name != CL_LAYER_API_VERSION || (value && size < sizeof version))
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, &version, sizeof version);
	if (size_out)
		*size_out = sizeof version;
	return CL_SUCCESS;
}

/* A second loader in the process is turned down, since the wrappers can forward to only one. */
cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *count_out, const cl_icd_dispatch **table_out)
{
	enum { ENTRIES = sizeof wrappers / sizeof(void *) };
	if (driver || !next || !count_out || !table_out)
		return CL_INVALID_VALUE;
	driver = next;
	*count_out = count < ENTRIES ? count : ENTRIES;
	*table_out = &wrappers;
	return CL_SUCCESS;
}

/* No call tells whether a loader supports layers, but one that does contains the variable's name. */
static int complain_of_loader(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size, (void)unused;
	if (!strstr(object->dlpi_name, "/libOpenCL."))
		return 0;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
		    memmem((void *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz, layers_variable,
		           strlen(layers_variable)))
			return 0;
	say_once(layers_variable,
	         "%s has no layers, so OpenCL was not recorded; the rest is kept. Put ocl-icd 2.3 or later, or "
	         "Khronos's loader, first in LD_LIBRARY_PATH.",
	         object->dlpi_name);
	return 1;
}

/* An MPI may load OpenCL only to list the devices. */
static bool program_calls_opencl(void)
{
	struct object object;
	FOR_EACH_OBJECT (object)
		FOR_EACH_REFERENCE (reference, &object)
			if (reference.imports_function && name_starts_with(reference.name, "cl") &&
			    reference.name[2] >= 'A' && reference.name[2] <= 'Z' &&
			    !name_starts_with(reference.name, "clGet"))
				return true;
	return false;
}

static void finish(void)
{
	if (driver)
		queues_finish();
	else if (plugins_is_named("opencl") || program_calls_opencl())
		dl_iterate_phdr(complain_of_loader, NULL);
}

/* Adds this library to the loader's layers. The bare soname finds the copy that is loaded here, and usually nothing in
 * untraced programs that inherit the variable. */
static void join_layers(void)
{
	static const char soname[] = "libtracecc-opencl.so";
	const char *others = getenv(layers_variable);
	char *list;
	others = others ? others : "";
	if (!strstr(others, soname) && asprintf(&list, "%s%s%s", others, *others ? ":" : "", soname) >= 0) {
		setenv(layers_variable, list, 1);
		free(list);
	}
}

__attribute__((constructor)) static void start(void)
{
	static struct observer observer = {.finish = finish};
	if (!recording_includes(RECORD_OPENCL))
		return;
	observer_add(&observer);
	join_layers();
}
