/* Ways of using OpenCL, chosen by the argument. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "opencl_setup.h"

void POMP2_Off(void) __attribute__((weak));
void POMP2_On(void) __attribute__((weak));

static cl_command_queue queue;
static cl_mem buffer;

static void fill(cl_command_queue on, size_t bytes, cl_event after, cl_event *event)
{
	OK(clEnqueueFillBuffer(on, buffer, &(char){0}, 1, 0, bytes, after != NULL, after ? &after : NULL, event));
}

static void transfers(void)
{
	int host[ITEMS] = {0};
	const size_t origin[3] = {0}, box[3] = {4, 2, 3}, pixels[3] = {2, 2, 1};
	cl_mem other = new_buffer();
	cl_mem image =
		clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
	                      &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4}, NULL, NULL);
	OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, host, 0, NULL, NULL));
	OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 8, host, 0, NULL, NULL));
	OK(clEnqueueCopyBuffer(queue, buffer, other, 0, 0, 12, 0, NULL, NULL));
	OK(clEnqueueWriteImage(queue, image, CL_TRUE, origin, pixels, 0, 0, host, 0, NULL, NULL));
	fill(queue, 20, NULL, NULL);
	OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, box, 0, 0, 0, 0, host, 0, NULL, NULL));
	void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 28, 0, NULL, NULL, NULL);
	OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
	CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 2 * BYTES, host, 0, NULL, NULL) == CL_INVALID_VALUE);
	CHECK(clEnqueueReadImage(NULL, image, CL_TRUE, NULL, NULL, 0, 0, host, 0, NULL, NULL) != CL_SUCCESS);
	OK(clFinish(queue));
}

static void print_properties(cl_command_queue asked)
{
	cl_queue_properties bits, list[8];
	size_t size;
	cl_event event;
	cl_ulong ns;
	OK(clGetCommandQueueInfo(asked, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL));
	OK(clGetCommandQueueInfo(asked, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
	printf("bits %d, list", (int)bits);
	for (size_t i = 0; i < size / sizeof *list; i++)
		printf(" %d", (int)list[i]);
	fill(asked, 4, NULL, &event);
	OK(clWaitForEvents(1, &event));
	OK(clReleaseCommandQueue(asked));
	printf(", times %d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ns, &ns, NULL));
	OK(clReleaseEvent(event));
}

static void properties(void)
{
	for (cl_queue_properties bits = 0; bits < 4; bits++) {
		print_properties(new_queue(bits));
		print_properties(clCreateCommandQueueWithProperties(
			context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, bits, 0}, NULL));
	}
	print_properties(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
	print_properties(clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){0}, NULL));
}

static pthread_barrier_t meeting;

static void meet(void *unused)
{
	(void)unused;
	pthread_barrier_wait(&meeting);
}

/* Five commands run in the reverse of their order, and then two at the same time. */
static void out_of_order(void)
{
	cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_event gates[5], done[5];
	char host[5];
	for (size_t i = 0; i < 5; i++) {
		gates[i] = clCreateUserEvent(context, NULL);
		OK(clEnqueueReadBuffer(loose, new_buffer(), CL_FALSE, 0, i + 1, host, 1, &gates[i], &done[i]));
	}
	for (size_t i = 5; i--;) {
		OK(clSetUserEventStatus(gates[i], CL_COMPLETE));
		OK(clWaitForEvents(1, &done[i]));
	}
	pthread_barrier_init(&meeting, NULL, 2);
	for (int i = 0; i < 2; i++)
		OK(clEnqueueNativeKernel(loose, meet, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
	OK(clFinish(loose));
}

static void *enqueue_many(void *bytes)
{
	for (int i = 0; i < 500; i++) {
		char host[4];
		OK(clEnqueueReadBuffer(queue, buffer, i % 10 == 9, 0, (size_t)bytes, host, 0, NULL, NULL));
	}
	return NULL;
}

static void threads(void)
{
	pthread_t other;
	pthread_create(&other, NULL, enqueue_many, (void *)2);
	enqueue_many((void *)1);
	pthread_join(other, NULL);
}

/* Nothing can run before the gate opens, so a tracer that waited would hang. */
static void release_early(void)
{
	cl_event gate = clCreateUserEvent(context, NULL), event, last;
	cl_kernel kernel = new_kernel(new_program(), buffer);
	for (int i = 0; i < 200; i++) {
		launch(queue, kernel, gate, &event);
		OK(clReleaseEvent(event));
	}
	launch(queue, kernel, NULL, &last);
	OK(clReleaseKernel(kernel));
	OK(clReleaseCommandQueue(queue));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clWaitForEvents(1, &last));
	CHECK(first_value(new_queue(0), buffer) == 201);
}

/* The driver is likely to give each kernel the handle of the one before. */
static void two_kernels(void)
{
	cl_program program = new_program();
	for (int i = 0; i < 40; i++) {
		cl_kernel kernel = i % 2 ? new_kernel(program, buffer) : clCreateKernel(program, "rest", NULL);
		launch(queue, kernel, NULL, NULL);
		OK(clFinish(queue));
		OK(clReleaseKernel(kernel));
	}
}

static void many_queues(void)
{
	for (int i = 0; i < 300; i++) {
		cl_command_queue brief = new_queue(0);
		OK(clRetainCommandQueue(brief));
		OK(clReleaseCommandQueue(brief));
		fill(brief, 4, NULL, NULL);
		OK(clFinish(brief));
		OK(clReleaseCommandQueue(brief));
	}
}

/* The program sees the end only by asking, and one command never runs. */
static void unfinished(void)
{
	cl_event event;
	cl_int status;
	fill(queue, 4, NULL, &event);
	OK(clFlush(queue));
	do
		OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
	while (status != CL_COMPLETE && usleep(1000) == 0);
	fill(queue, 8, clCreateUserEvent(context, NULL), NULL);
}

static void pauses(void)
{
	fill(queue, 4, NULL, NULL);
	POMP2_Off();
	fill(queue, 8, NULL, NULL);
	OK(clFinish(queue));
	cl_command_queue later = new_queue(0);
	POMP2_On();
	fill(later, 12, NULL, NULL);
	OK(clFinish(later));
}

static void killed(void)
{
	fill(queue, 4, NULL, NULL);
	OK(clFinish(queue));
	raise(SIGKILL);
}

static void timed(void)
{
	cl_command_queue profiled = new_queue(CL_QUEUE_PROFILING_ENABLE);
	cl_event event;
	cl_ulong start, end;
	launch(profiled, new_kernel(new_program(), buffer), NULL, &event);
	OK(clFinish(profiled));
	OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
	OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
	printf("%lu\n", (unsigned long)(end - start));
}

#define USE(name)           \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} uses[] = {USE(transfers),     USE(properties),  USE(out_of_order), USE(threads),
	            USE(release_early), USE(many_queues), USE(unfinished),   USE(pauses),
	            USE(killed),        USE(timed),       USE(two_kernels)};
	CHECK(argc == 2);
	open_context();
	queue = new_queue(0);
	buffer = new_buffer();
	for (size_t i = 0; i < sizeof uses / sizeof *uses; i++)
		if (strcmp(argv[1], uses[i].name) == 0)
			uses[i].run();
}
