/* wrappers.c: the layer's entry points, most of them made from calls.def. */
#include <pthread.h>

#include "base/map.h"
#include "runtime/devices/opencl/call.h"
#include "runtime/devices/opencl/properties.h"

typedef void (*context_callback)(const char *, const void *, size_t, void *);
typedef void (*program_callback)(cl_program, void *);
typedef void (*native_kernel)(void *);

#define UNWRAP(...) __VA_ARGS__
#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define DEFINITION(where, number, within, text)                                                           \
	{                                                                                                 \
		{.type = TYPE_OPENCL_##where, .value = number, .state = STATE_##within, .label = text}, 0 \
	}

/* A region that is mapped. Its unmapping does not give the size. */
struct opencl_mapping {
	struct map_key address;
	uint64_t bytes;
};
static struct map mappings = MAP_OF(struct opencl_mapping, UINT32_MAX);
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static uint64_t mapped(const void *address, uint64_t bytes)
{
	pthread_mutex_lock(&mutex);
	struct opencl_mapping *mapping = map_get(&mappings, (uintptr_t)address, 0);
	if (mapping)
		mapping->bytes = bytes;
	pthread_mutex_unlock(&mutex);
	return bytes;
}

static uint64_t unmapped(const void *address)
{
	pthread_mutex_lock(&mutex);
	const struct opencl_mapping *mapping = map_find(&mappings, (uintptr_t)address, 0);
	uint64_t bytes = mapping ? mapping->bytes : 0;
	map_remove(&mappings, (uintptr_t)address, 0);
	pthread_mutex_unlock(&mutex);
	return bytes;
}

static uint64_t volume(const size_t *region)
{
	return (uint64_t)region[0] * region[1] * region[2];
}

static uint64_t image_bytes(cl_mem image, const size_t *region)
{
	size_t element = 0;
	driver->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element, &element, NULL);
	return element * volume(region);
}

static uint64_t total_bytes(cl_uint count, const cl_mem *objects)
{
	uint64_t total = 0;
	for (cl_uint i = 0; i < count; i++) {
		size_t size = 0;
		driver->clGetMemObjectInfo(objects[i], CL_MEM_SIZE, sizeof size, &size, NULL);
		total += size;
	}
	return total;
}

#define CUSTOM(name, value, state) static struct lazy_definition name##_call = DEFINITION(CALL, value, state, #name);

#define CALL(name, value, state, type, parameters, arguments)       \
	CUSTOM(name, value, state)                                  \
	static type wrap_##name parameters                          \
	{                                                           \
		struct opencl_call call = call_begin(&name##_call); \
		type result = driver->name arguments;               \
		call_end(&call);                                    \
		return result;                                      \
	}

#define AROUND(name, value, state, parameters, arguments, before, after) \
	CUSTOM(name, value, state)                                       \
	static cl_int wrap_##name parameters                             \
	{                                                                \
		struct opencl_call call = call_begin(&name##_call);      \
		before;                                                  \
		cl_int error = driver->name arguments;                   \
		after;                                                   \
		call_end(&call);                                         \
		return error;                                            \
	}

#define IF_RECORDING(statement)      \
	if (call_resume(&call)) {    \
		statement;           \
		call_suspend(&call); \
	}

/* The rest of the arguments describe the command. They are evaluated only if the driver accepted it. */
#define COMMAND(name, host, parameters, arguments, ...)                                                        \
	static cl_int wrap_##name(cl_command_queue queue, UNWRAP parameters, WAIT_PARAMETERS)                  \
	{                                                                                                      \
		struct opencl_call call = call_begin(host);                                                    \
		cl_int error = driver->name(queue, UNWRAP arguments, wait_count, wait_list,                    \
		                            call_follow(&call, queue, event));                                 \
		call_end_followed(&call, error || !call.thread ? NULL : &(struct enqueued_work){__VA_ARGS__}); \
		return error;                                                                                  \
	}

#define KERNEL(name, value, parameters, arguments, launched)                                       \
	CUSTOM(name, value, CONFIGURING_ACCELERATOR)                                               \
	static struct lazy_definition name##_command = DEFINITION(COMMAND, value, RUNNING, #name); \
	COMMAND(name, &name##_call, parameters, arguments, .what = &name##_command, .kernel = launched)

#define BOTH_WAYS(type, value, other, label)                                                                       \
	{                                                                                                          \
		DEFINITION(type, value, MEMORY_TRANSFER, label),                                                   \
			DEFINITION(type, other, MEMORY_TRANSFER, value == other ? label : label " (non-blocking)") \
	}

#define TRANSFER(name, value, other, parameters, arguments, size, waits)                                  \
	static struct lazy_definition name##_calls[] = BOTH_WAYS(CALL, value, other, #name);              \
	static struct lazy_definition name##_commands[] = BOTH_WAYS(COMMAND, value, other, #name);        \
	COMMAND(name, &name##_calls[!(waits)], parameters, arguments, .what = &name##_commands[!(waits)], \
	        .bytes = size, .blocking = waits)

#define MAP(name, value, parameters, arguments, size)                                                       \
	CUSTOM(name, value, MEMORY_TRANSFER)                                                                \
	static struct lazy_definition name##_command = DEFINITION(COMMAND, value, MEMORY_TRANSFER, #name);  \
	static void *wrap_##name(cl_command_queue queue, UNWRAP parameters, WAIT_PARAMETERS, cl_int *error) \
	{                                                                                                   \
		struct opencl_call call = call_begin(&name##_call);                                         \
		void *address = driver->name(queue, UNWRAP arguments, wait_count, wait_list,                \
		                             call_follow(&call, queue, event), error);                      \
		call_end_followed(&call, !address || !call.thread                                           \
		                                 ? NULL                                                     \
		                                 : &(struct enqueued_work){&name##_command, NULL,           \
		                                                           mapped(address, size), blocks}); \
		return address;                                                                             \
	}

#include "runtime/devices/opencl/calls.def"

#undef CALL
#undef AROUND
#undef CUSTOM
#undef KERNEL
#undef TRANSFER
#undef MAP

#define CREATION(name, properties_type, create)                                                                  \
	static cl_command_queue wrap_##name(cl_context context, cl_device_id device, properties_type properties, \
	                                    cl_int *error)                                                       \
	{                                                                                                        \
		struct opencl_call call = call_begin(&name##_call);                                              \
		cl_command_queue queue = create(context, device, properties, error);                             \
		if (queue)                                                                                       \
			IF_RECORDING(queue_created(queue, device))                                               \
		call_end(&call);                                                                                 \
		return queue;                                                                                    \
	}

CREATION(clCreateCommandQueue, cl_command_queue_properties, properties_create_from_bits)
CREATION(clCreateCommandQueueWithProperties, const cl_queue_properties *, properties_create_from_list)

static void wrap_clSVMFree(cl_context context, void *address)
{
	struct opencl_call call = call_begin(&clSVMFree_call);
	driver->clSVMFree(context, address);
	call_end(&call);
}

#define CALL(name, ...) .name = wrap_##name,
#define AROUND CALL
#define CUSTOM CALL
#define KERNEL CALL
#define TRANSFER CALL
#define MAP CALL

const cl_icd_dispatch wrappers = {
	.clGetCommandQueueInfo = properties_queue_info,
	.clGetEventProfilingInfo = properties_profiling_info,
#include "runtime/devices/opencl/calls.def"
};
