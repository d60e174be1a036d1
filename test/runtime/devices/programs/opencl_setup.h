/* opencl_setup.h: a context on the CPU, and a kernel `bump` that adds 1 to each int of a buffer. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == CL_SUCCESS)

enum { ITEMS = 16, BYTES = ITEMS * sizeof(int) };

static cl_device_id device;
static cl_context context;

static inline void open_context(void)
{
	CHECK(context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL));
	OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL));
}

static inline cl_command_queue new_queue(cl_command_queue_properties bits)
{
	cl_command_queue queue = clCreateCommandQueue(context, device, bits, NULL);
	CHECK(queue);
	return queue;
}

static inline cl_mem new_buffer(void)
{
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, (int[ITEMS]){0}, NULL);
	CHECK(buffer);
	return buffer;
}

static inline cl_program new_program(void)
{
	const char *source = "kernel void bump(global int *values) { values[get_global_id(0)]++; }"
			     "kernel void rest(void) {}";
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	return program;
}

static inline cl_kernel new_kernel(cl_program program, cl_mem buffer)
{
	cl_kernel kernel = clCreateKernel(program, "bump", NULL);
	OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
	return kernel;
}

static inline void launch(cl_command_queue queue, cl_kernel kernel, cl_event after, cl_event *event)
{
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, after != NULL, after ? &after : NULL,
	                          event));
}

static inline int first_value(cl_command_queue queue, cl_mem buffer)
{
	int values[ITEMS];
	OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
	return values[0];
}
