#include "runtime/devices/cuda/api.h"

#include <fnmatch.h>
#include <stdio.h>

#include "runtime/devices/cuda/launch_cache.h"

/* A call that Extrae does not know has CUPTI's number plus one of these bases. */
enum { RUNTIME_VALUES = 1000, DRIVER_VALUES = 3000, MOST_NUMBERS = DRIVER_VALUES - RUNTIME_VALUES };

/* The token of a call that has no frame. It is above all definition IDs. */
enum { NO_FRAME = SPOOL_MAX_ARGUMENT + 1 };

static const char *const extrae_names[] = {
	[1] = "cudaLaunch",
	[2] = "cudaConfigureCall",
	[3] = "cudaMemcpy",
	[4] = "cudaDeviceSynchronize",
	[5] = "cudaStreamSynchronize",
	[6] = "cudaStreamCreate",
	[7] = "cudaMemcpyAsync",
	[8] = "cudaDeviceReset",
	[9] = "cudaThreadExit",
	[10] = "cudaStreamDestroy",
	[11] = "cudaMalloc",
	[12] = "cudaMallocPitch",
	[13] = "cudaFree",
	[14] = "cudaMallocArray",
	[15] = "cudaFreeArray",
	[16] = "cudaMallocHost",
	[17] = "cudaFreeHost",
	[18] = "cudaHostAlloc",
	[25] = "cudaMemcpyToSymbol",
	[26] = "cudaMemcpyFromSymbol",
	[34] = "cudaMemset",
	[35] = "cudaMemsetAsync",
	[36] = "cudaEventRecord",
	[37] = "cudaEventSynchronize",
	[38] = "cudaStreamWaitEvent",
};

/* The first pattern that matches counts, so that calls of later releases find their kind. */
static const struct api_kind {
	const char *pattern;
	enum state state;
	unsigned traits;
} kinds[] = {
	{"cu?(da)Graph!(Launch)", STATE_OTHERS, 0},
	{"*Launch*", STATE_CONFIGURING_ACCELERATOR, API_LAUNCHES},
	{"*Mem@(cpy|set|Prefetch)*Async", STATE_MEMORY_TRANSFER, API_LAUNCHES},
	{"*Mem@(cpy|set)*", STATE_MEMORY_TRANSFER, API_LAUNCHES | API_WAITS},
	{"*Synchronize", STATE_SYNCHRONIZATION, API_WAITS},
	{"*@(DeviceReset|ThreadExit|CtxDestroy|CtxReset|CtxRelease)", STATE_OTHERS, API_DESTROYS},
	{"*@(Malloc|Alloc|Free)*", STATE_ALLOCATING, 0},
	{"*", STATE_OTHERS, 0},
};

static struct known_call {
	const struct api_kind *_Atomic kind;
	_Atomic uint32_t id;
} known_calls[2][MOST_NUMBERS];

enum { NAME_BYTES = 128 };

/* Without the suffixes of versions and of per-thread streams, such as _v2 and _ptsz. */
static const char *plain_name(const struct api_call *call, char name[NAME_BYTES])
{
	const char *text = call->name ? call->name : "";
	size_t underscores = strspn(text, "_");
	snprintf(name, NAME_BYTES, "%.*s", (int)(underscores + strcspn(text + underscores, "_")), text);
	return name;
}

/* A call with a larger number than the cache has is looked up each time. */
#define KNOWN(call)                                                                      \
	((call)->number < MOST_NUMBERS ? &known_calls[(call)->of_driver][(call)->number] \
	                               : &(struct known_call){.kind = NULL})

static const struct api_kind *kind_of(const struct api_call *call)
{
	struct known_call *entry = KNOWN(call);
	char name[NAME_BYTES];
	for (const struct api_kind *kind = kinds; !entry->kind; kind++)
		if (fnmatch(kind->pattern, plain_name(call, name), FNM_EXTMATCH) != FNM_NOMATCH)
			entry->kind = kind;
	return entry->kind;
}

static uint32_t id_of(const struct api_call *call)
{
	struct known_call *entry = KNOWN(call);
	if (entry->id)
		return entry->id;
	char name[NAME_BYTES];
	struct definition definition = {
		.type = TYPE_CUDA_CALL,
		.value = (call->of_driver ? DRIVER_VALUES : RUNTIME_VALUES) + call->number,
		.state = kind_of(call)->state,
		.label = strcmp(plain_name(call, name), "cudaLaunchKernel") != 0 ? name : "cudaLaunch"};
	for (size_t value = 1; value < sizeof extrae_names / sizeof *extrae_names; value++)
		if (extrae_names[value] && strcmp(extrae_names[value], definition.label) == 0)
			definition.value = (int64_t)value;
	entry->id = definition_id(&definition);
	return entry->id;
}

unsigned api_traits(const struct api_call *call)
{
	return kind_of(call)->traits;
}

uint64_t api_enter(const struct api_call *call)
{
	struct thread *thread = thread_acquire_for(RECORD_CUDA);
	if (!thread)
		return 0;
	uint32_t id = thread->inside++ ? NO_FRAME : id_of(call);
	uint64_t ticks = id == NO_FRAME ? clock_ticks() : thread_enter(thread, id, clock_ticks());
	if (api_traits(call) & API_LAUNCHES)
		launch_cache_add(call->correlation, &(struct launch_record){{ticks, thread->row}, thread->paused});
	thread_release(thread);
	return id;
}

void api_leave(uint64_t token)
{
	struct thread *thread = token ? thread_acquire() : NULL;
	if (!thread)
		return;
	thread->inside--;
	if (token != NO_FRAME)
		thread_leave(thread, (uint32_t)token, clock_ticks());
	thread_release(thread);
}
