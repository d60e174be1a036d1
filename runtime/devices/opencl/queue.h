/* queue.h: a command queue, and its commands from their enqueuing until their times are read. Nothing here waits for a
 * device: any thread that makes a call collects the finished commands. The caller's thread must be acquired. */
#ifndef RUNTIME_DEVICES_OPENCL_QUEUE_H
#define RUNTIME_DEVICES_OPENCL_QUEUE_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <sys/queue.h>

#include "runtime/devices/common/device_queue.h"

/* The next layer, or the driver. Calls through it are not recorded. */
extern const cl_icd_dispatch *driver;

/* The calls that this layer takes; the loader sends the others past it. */
extern const cl_icd_dispatch wrappers;

struct opencl_queue;

struct opencl_command {
	struct device_launch launch;
	cl_event event; /* a reference of our own; NULL if the call failed */
	uint32_t what, kernel;
	uint64_t bytes;
	/* When the call returned. Setting this hands the command over to the collectors, and needs no acquired
	 * thread. */
	_Atomic uint64_t returned;
	TAILQ_ENTRY(opencl_command) link;
};

/* These count the program's references. A released queue's number and rows go to a later queue of its device. */
void queue_created(cl_command_queue handle, cl_device_id device);
void queue_retained(cl_command_queue handle);
void queue_releasing(cl_command_queue handle);

/* NULL for a queue whose commands cannot be timed. */
struct opencl_queue *queue_find(cl_command_queue handle);

/* Call it just before the driver, so that no later command is written ahead of this one. NULL with no memory. */
struct opencl_command *queue_add_command(struct opencl_queue *queue, struct device_launch launch);

/* Why a queue may have finished commands, which decides whether polling it is worth the cost. */
enum collect_occasion { AFTER_ENQUEUE, AFTER_WAIT, AT_FINISH };

void queue_collect(struct opencl_queue *queue, enum collect_occasion occasion);
void queues_collect(enum collect_occasion occasion);

/* Collects for the last time, and reports what is missing. The thread must not be acquired. */
void queues_finish(void);

#endif
