#include "runtime/devices/opencl/properties.h"

#include <pthread.h>
#include <string.h>

#include "base/map.h"
#include "runtime/core/process/process.h"

/* Far more than OpenCL and its extensions define. A queue with a longer list is left as it is. */
enum { MOST_WORDS = 33 };

/* What the program passed, with its closing 0. */
struct asked_properties {
	struct map_key queue;
	size_t words;
	cl_queue_properties list[MOST_WORDS];
};

/* The queues for which we switched profiling on. An entry stays until its handle is reused: events outlive a queue. */
static struct map changed = MAP_OF(struct asked_properties, UINT32_MAX);
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static cl_command_queue remember(cl_command_queue queue, const struct asked_properties *request)
{
	pthread_mutex_lock(&mutex);
	map_remove(&changed, (uintptr_t)queue, 0);
	struct asked_properties *entry = queue && request ? map_add(&changed, (uintptr_t)queue, 0) : NULL;
	if (entry) {
		entry->words = request->words;
		memcpy(entry->list, request->list, sizeof entry->list);
	}
	pthread_mutex_unlock(&mutex);
	return queue;
}

static bool was_changed(cl_command_queue queue, struct asked_properties *request)
{
	pthread_mutex_lock(&mutex);
	const struct asked_properties *entry = map_find(&changed, (uintptr_t)queue, 0);
	if (entry)
		*request = *entry;
	pthread_mutex_unlock(&mutex);
	return entry;
}

static bool needs_profiling(cl_command_queue_properties bits)
{
	return recording_includes(RECORD_OPENCL) && !(bits & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

cl_command_queue properties_create_from_bits(cl_context context, cl_device_id device, cl_command_queue_properties bits,
                                             cl_int *error)
{
	cl_command_queue_properties added = needs_profiling(bits) ? CL_QUEUE_PROFILING_ENABLE : 0;
	return remember(driver->clCreateCommandQueue(context, device, bits | added, error),
	                added ? &(struct asked_properties){0} : NULL);
}

/* Copies the list to `request`, and to `wanted` with profiling. False if the queue is to be made unchanged. */
static bool add_profiling(const cl_queue_properties *list, struct asked_properties *request,
                          cl_queue_properties *wanted)
{
	size_t end = 0, bits = 0;
	for (; list && list[end]; end += 2) {
		if (end + 2 >= MOST_WORDS)
			return false;
		wanted[end] = request->list[end] = list[end];
		wanted[end + 1] = request->list[end + 1] = list[end + 1];
		bits = list[end] == CL_QUEUE_PROPERTIES ? end + 1 : bits;
	}
	request->words = list ? end + 1 : 0;
	if (!bits) {
		wanted[end] = CL_QUEUE_PROPERTIES;
		bits = end + 1;
	}
	bool needed = needs_profiling(wanted[bits]);
	wanted[bits] |= CL_QUEUE_PROFILING_ENABLE;
	return needed;
}

cl_command_queue properties_create_from_list(cl_context context, cl_device_id device, const cl_queue_properties *list,
                                             cl_int *error)
{
	struct asked_properties request = {0};
	cl_queue_properties wanted[MOST_WORDS + 2] = {0};
	bool added = add_profiling(list, &request, wanted);
	return remember(driver->clCreateCommandQueueWithProperties(context, device, added ? wanted : list, error),
	                added ? &request : NULL);
}

static cl_int give_list(cl_command_queue queue, const struct asked_properties *request, size_t size, void *value,
                        size_t *size_out)
{
	size_t bytes;
	cl_int error = driver->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &bytes);
	if (error)
		return error;
	bytes = request->words * sizeof *request->list;
	if (value && size < bytes)
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, request->list, bytes);
	if (size_out)
		*size_out = bytes;
	return CL_SUCCESS;
}

cl_int properties_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t size, void *value,
                             size_t *size_out)
{
	struct asked_properties request;
	bool hides = (name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY) && was_changed(queue, &request);
	if (hides && name == CL_QUEUE_PROPERTIES_ARRAY)
		return give_list(queue, &request, size, value, size_out);
	cl_int error = driver->clGetCommandQueueInfo(queue, name, size, value, size_out);
	if (hides && !error && value)
		*(cl_command_queue_properties *)value &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
	return error;
}

cl_int properties_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *size_out)
{
	cl_command_queue queue;
	struct asked_properties request;
	if (!driver->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL) &&
	    was_changed(queue, &request))
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	return driver->clGetEventProfilingInfo(event, name, size, value, size_out);
}
