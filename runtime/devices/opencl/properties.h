/* properties.h: device times need a queue with profiling. This switches it on, and hides that from the program. */
#ifndef RUNTIME_DEVICES_OPENCL_PROPERTIES_H
#define RUNTIME_DEVICES_OPENCL_PROPERTIES_H

#include "runtime/devices/opencl/queue.h"

/* Like clCreateCommandQueue and clCreateCommandQueueWithProperties. */
cl_command_queue properties_create_from_bits(cl_context context, cl_device_id device, cl_command_queue_properties bits,
                                             cl_int *error);
cl_command_queue properties_create_from_list(cl_context context, cl_device_id device, const cl_queue_properties *list,
                                             cl_int *error);

/* clGetCommandQueueInfo and clGetEventProfilingInfo, as they would answer without us. */
cl_int properties_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t size, void *value,
                             size_t *size_out);
cl_int properties_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *size_out);

#endif
