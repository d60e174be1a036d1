/* call.h: recording an OpenCL call on the host, and following the command that it enqueues. All keep errno. */
#ifndef RUNTIME_DEVICES_OPENCL_CALL_H
#define RUNTIME_DEVICES_OPENCL_CALL_H

#include "runtime/devices/opencl/queue.h"

struct opencl_call {
	struct thread *thread; /* NULL: nothing is recorded */
	uint32_t id;           /* 0: it lies within another call, and has no frame */
	uint64_t ticks;
	int error;

	struct opencl_queue *queue;
	struct opencl_command *command; /* NULL: it is not followed */
	cl_event *event, own_event;
};

/* The thread is not acquired between these two, so the driver's callbacks and samples are recorded. */
struct opencl_call call_begin(struct lazy_definition *host);
void call_end(struct opencl_call *call);

/* These surround a wrapper's own work. The first acquires the thread again, and is false if nothing is recorded. */
bool call_resume(struct opencl_call *call);
void call_suspend(struct opencl_call *call);

/* After call_begin. Returns what the driver is to be given in place of the program's `event`. */
cl_event *call_follow(struct opencl_call *call, cl_command_queue queue, cl_event *event);

struct enqueued_work {
	struct lazy_definition *what; /* on the device */
	cl_kernel kernel;             /* or NULL */
	uint64_t bytes;
	bool blocking;
};

/* Ends a call that was followed. `enqueued` is NULL if it failed. */
void call_end_followed(struct opencl_call *call, const struct enqueued_work *enqueued);

/* Call it before a kernel is released. */
void call_forget_kernels(void);

#endif
