/* Tiny OpenCL launches on a queue with the driver's own profiling. usage: opencl_launches COUNT LAUNCHES_PER_WAIT */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

static void launch(cl_command_queue queue, cl_kernel kernel, long count, long per_wait)
{
	for (long i = 1; i <= count; i++)
		if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL) ||
		    ((i % per_wait == 0 || i == count) && clFinish(queue)))
			exit(1);
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? atol(argv[1]) : 100000, per_wait = argc > 2 ? atol(argv[2]) : count;
	const char *source = "kernel void tiny(global int *value) { ++*value; }";
	cl_device_id device;
	cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, NULL);
	if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL)) {
		fputs("there is no OpenCL device\n", stderr);
		return 1;
	}
	cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
	cl_kernel kernel = clCreateKernel(program, "tiny", NULL);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0}, NULL);
	clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
	launch(queue, kernel, 100, 1);

	double start = now_ns();
	launch(queue, kernel, count, per_wait);
	report("launch", count, now_ns() - start);
}
