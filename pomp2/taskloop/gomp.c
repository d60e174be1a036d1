/* gomp.c: shows each task of a taskloop that GCC compiled as work. The source has no place for such hooks, short of one
 * in every iteration, so the wrappers have the linker send GOMP_taskloop here. */
#include <alloca.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "pomp2/include/tracecc/hooks.h"

enum {
	GRAINSIZE_FLAG = 1 << 9,
	REDUCTION_FLAG = 1 << 12,
	MAX_COPIED_TASKS = 4096, /* libgomp may put that many copies of our header on the stack */
	MAX_STACK_BYTES = 4096,
};

typedef void task_function(void *data);
typedef void copy_function(void *to, void *from);
typedef void taskloop_function(task_function *run, void *data, copy_function *copy, long size, long alignment,
                               unsigned flags, unsigned long tasks, int priority, long start, long end, long step);

/* Precedes the program's own data. Its first two fields are where libgomp expects them in that data. */
struct taskloop_header {
	long bounds[2];
	void *reductions;
	task_function *run;
	copy_function *copy;
	void *original, **region;
	size_t offset;
};

static void run_task(void *data)
{
	const struct taskloop_header *header = data;
	char *own = (char *)data + header->offset;
	memcpy(own, header->bounds, sizeof header->bounds);
	tracecc_taskloop_task_begin(header->region);
	header->run(own);
	tracecc_taskloop_task_end(header->region);
}

static void copy_task(void *to, void *from)
{
	const struct taskloop_header *header = memcpy(to, from, sizeof *header);
	header->copy((char *)to + header->offset, header->original);
}

static unsigned long count_tasks(unsigned flags, unsigned long tasks, long start, long end, long step)
{
	unsigned long span =
		step > 0 ? (unsigned long)end - (unsigned long)start : (unsigned long)start - (unsigned long)end;
	return flags & GRAINSIZE_FLAG && tasks && step ? span / (unsigned long)labs(step) / tasks : tasks;
}

static void trace(taskloop_function *real, task_function *run, void *data, copy_function *copy, long size,
                  long alignment, unsigned flags, unsigned long tasks, int priority, long start, long end, long step)
{
	size_t unit = (size_t)alignment < _Alignof(struct taskloop_header) ? _Alignof(struct taskloop_header)
	                                                                   : (size_t)alignment;
	size_t offset = (sizeof(struct taskloop_header) + unit - 1) / unit * unit, own_size = copy ? 0 : (size_t)size;
	size_t bytes = offset + own_size + unit;
	bool fits = !copy || count_tasks(flags, tasks, start, end, step) <= MAX_COPIED_TASKS;
	char *allocated = fits && bytes > MAX_STACK_BYTES ? malloc(bytes) : NULL;
	void **region = fits && (allocated || bytes <= MAX_STACK_BYTES) ? tracecc_taskloop_claim() : NULL;
	if (!region) {
		free(allocated);
		real(run, data, copy, size, alignment, flags, tasks, priority, start, end, step);
		return;
	}
	char *block = allocated ? allocated : alloca(bytes);
	block += -(uintptr_t)block % unit;
	void *reductions = flags & REDUCTION_FLAG ? ((struct taskloop_header *)data)->reductions : NULL;
	*(struct taskloop_header *)block =
		(struct taskloop_header){{0, 0}, reductions, run, copy, data, region, offset};
	memcpy(block + offset, data, own_size);
	real(run_task, block, copy ? copy_task : NULL, (long)offset + size, (long)unit, flags, tasks, priority, start,
	     end, step);
	free(allocated);
}

/* The second form has unsigned bounds, which are passed in the same way. */
#define WRAP(name)                                                                                                \
	taskloop_function __real_##name, __wrap_##name;                                                           \
	void __wrap_##name(task_function *run, void *data, copy_function *copy, long size, long alignment,        \
	                   unsigned flags, unsigned long tasks, int priority, long start, long end, long step)    \
	{                                                                                                         \
		trace(__real_##name, run, data, copy, size, alignment, flags, tasks, priority, start, end, step); \
	}

WRAP(GOMP_taskloop)
WRAP(GOMP_taskloop_ull)
