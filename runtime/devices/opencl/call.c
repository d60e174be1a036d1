#include "runtime/devices/opencl/call.h"

#include <errno.h>

#include "base/hash.h"
#include "runtime/core/run/say.h"

enum { KNOWN_KERNELS = 32 };

struct opencl_call call_begin(struct lazy_definition *host)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENCL);
	if (!thread)
		return (struct opencl_call){0};
	uint32_t id = thread->inside++ ? 0 : definition_lazy_id(host);
	uint64_t ticks = id ? thread_enter(thread, id, clock_ticks()) : clock_ticks();
	thread_release(thread);
	return (struct opencl_call){.thread = thread, .id = id, .ticks = ticks};
}

bool call_resume(struct opencl_call *call)
{
	call->error = errno;
	return call->thread && thread_acquire();
}

void call_suspend(struct opencl_call *call)
{
	thread_release(call->thread);
	errno = call->error;
}

static void call_close(struct opencl_call *call)
{
	call->thread->inside--;
	if (call->id)
		thread_leave(call->thread, call->id, clock_ticks());
	call_suspend(call);
}

void call_end(struct opencl_call *call)
{
	if (call_resume(call))
		call_close(call);
}

cl_event *call_follow(struct opencl_call *call, cl_command_queue queue, cl_event *event)
{
	if (!call->thread || call->thread->paused || !call_resume(call))
		return event;
	if ((call->queue = queue_find(queue)))
		call->command = queue_add_command(call->queue, (struct device_launch){call->ticks, call->thread->row});
	call_suspend(call);
	return call->event = event || !call->command ? event : &call->own_event;
}

/* A released kernel's handle may be reused, so each release invalidates every thread's cache of kernels. */
static _Atomic uint64_t kernel_releases;

void call_forget_kernels(void)
{
	kernel_releases++;
}

static uint32_t define_kernel(cl_kernel kernel)
{
	static _Thread_local struct known_kernel {
		cl_kernel kernel;
		uint64_t releases;
		uint32_t id;
	} known[KNOWN_KERNELS];
	struct known_kernel *entry = &known[hash_word(0, (uintptr_t)kernel) % KNOWN_KERNELS];
	uint64_t releases = kernel_releases;
	if (entry->kernel == kernel && entry->releases == releases)
		return entry->id;

	char name[SPOOL_TEXT_BYTES];
	if (driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL) != CL_SUCCESS)
		*name = '\0';
	*entry = (struct known_kernel){kernel, releases,
	                               definition_id(&(struct definition){.type = TYPE_OPENCL_KERNEL, .label = name})};
	return entry->id;
}

static void describe(struct opencl_call *call, const struct enqueued_work *enqueued)
{
	struct opencl_command *command = call->command;
	command->event = *call->event;
	if (call->event != &call->own_event)
		driver->clRetainEvent(command->event);
	command->what = definition_lazy_id(enqueued->what);
	command->kernel = enqueued->kernel ? define_kernel(enqueued->kernel) : 0;
	command->bytes = enqueued->bytes;
}

void call_end_followed(struct opencl_call *call, const struct enqueued_work *enqueued)
{
	bool resumed = call_resume(call);
	if (call->command) {
		uint64_t returned = clock_ticks();
		if (enqueued && resumed)
			describe(call, enqueued);
		else if (enqueued && call->own_event)
			driver->clReleaseEvent(call->own_event);
		atomic_store_explicit(&call->command->returned, returned, memory_order_release);
	}
	if (!resumed)
		return;
	if (enqueued && !call->queue && !call->thread->paused)
		say_once("OpenCL queue",
		         "an OpenCL queue was made through an extension, so only the host's calls on it "
		         "are recorded; use clCreateCommandQueueWithProperties.");
	queue_collect(call->queue, enqueued && enqueued->blocking ? AFTER_WAIT : AFTER_ENQUEUE);
	call_close(call);
}
