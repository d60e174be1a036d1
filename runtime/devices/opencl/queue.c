#include "runtime/devices/opencl/queue.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/devices/common/device_clock.h"

/* A queue is polled after this many commands. Each wait pays for this many polls of unfinished commands. */
enum { COLLECT_EVERY = 32, POLLS_PER_WAIT = 16 };

TAILQ_HEAD(command_list, opencl_command); /* oldest first */

struct opencl_queue {
	/* Queues are never freed, so they are found with no lock. */
	struct opencl_queue *_Atomic next;
	cl_device_id device;
	uint32_t device_number;
	_Atomic(cl_command_queue) handle; /* NULL once the program has released it */
	_Atomic uint32_t references;

	_Atomic size_t credit, polled_in_vain;

	pthread_mutex_t adding;
	struct command_list incoming, spare;

	/* Guards the rest. It is held across calls of the driver, whose callbacks may enqueue, so enqueuing only tries
	 * it. */
	pthread_mutex_t collecting;
	bool in_order;
	struct command_list pending, collected;
	struct device_clock clock;
	struct device_queue rows;
};

static struct opencl_queue *_Atomic queues;
static pthread_mutex_t creating = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t failed, unfinished;
static _Atomic bool exiting;

struct opencl_queue *queue_find(cl_command_queue handle)
{
	struct opencl_queue *queue = handle ? queues : NULL;
	while (queue && queue->handle != handle)
		queue = queue->next;
	return queue;
}

struct opencl_command *queue_add_command(struct opencl_queue *queue, struct device_launch launch)
{
	pthread_mutex_lock(&queue->adding);
	struct opencl_command *command = TAILQ_FIRST(&queue->spare);
	if (command)
		TAILQ_REMOVE(&queue->spare, command, link);
	if (command || (command = malloc(sizeof *command))) {
		*command = (struct opencl_command){.launch = launch};
		TAILQ_INSERT_TAIL(&queue->incoming, command, link);
	} else {
		failed++;
	}
	pthread_mutex_unlock(&queue->adding);
	return command;
}

/* Takes the new commands, and gives back the memory of those that were collected. */
static void trade_commands(struct opencl_queue *queue)
{
	pthread_mutex_lock(&queue->adding);
	TAILQ_CONCAT(&queue->pending, &queue->incoming, link);
	TAILQ_CONCAT(&queue->spare, &queue->collected, link);
	pthread_mutex_unlock(&queue->adding);
}

static bool read_time(cl_event event, cl_profiling_info name, uint64_t *ns)
{
	return driver->clGetEventProfilingInfo(event, name, sizeof *ns, ns, NULL) == CL_SUCCESS;
}

struct command_times {
	uint64_t queued, start, end;
};

/* Only a command that is complete has times. */
static bool read_times(cl_event event, struct command_times *times)
{
	return read_time(event, CL_PROFILING_COMMAND_END, &times->end) &&
	       read_time(event, CL_PROFILING_COMMAND_START, &times->start) &&
	       read_time(event, CL_PROFILING_COMMAND_QUEUED, &times->queued) && times->start &&
	       times->end >= times->start;
}

/* A command's queued time lies within its call, and its end lies in the past. `now` is read again only if needed. */
static void align_clock(struct device_clock *clock, const struct opencl_command *command,
                        const struct command_times *times, uint64_t *now)
{
	if (times->queued && times->queued <= times->start)
		device_clock_observe(clock, times->queued, command->launch.ticks, command->returned);
	else
		device_clock_observe(clock, times->start, command->launch.ticks, clock_ticks());
	if (device_clock_ticks(clock, times->end) > *now)
		device_clock_observe(clock, times->end, 0, *now = clock_ticks());
}

/* False if the command has yet to finish. */
static bool collect_command(struct opencl_queue *queue, const struct opencl_command *command, uint64_t *now)
{
	struct command_times times;
	if (!read_times(command->event, &times)) {
		cl_int status = CL_INVALID_EVENT;
		driver->clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
		if (status > CL_COMPLETE)
			return false;
		if (!read_times(command->event, &times)) {
			failed++;
			return true;
		}
	}
	align_clock(&queue->clock, command, &times, now);
	struct device_command finished = {.start_ns = times.start,
	                                  .end_ns = times.end,
	                                  .start = device_clock_ticks(&queue->clock, times.start),
	                                  .end = device_clock_ticks(&queue->clock, times.end),
	                                  .launch = command->launch,
	                                  .frames = {command->what, command->kernel},
	                                  .bytes = command->bytes,
	                                  .values = {{command->bytes ? TYPE_OPENCL_SIZE : 0, (int64_t)command->bytes}}};
	device_queue_add(&queue->rows, &finished);
	return true;
}

static void remove_command(struct opencl_queue *queue, struct opencl_command *command)
{
	TAILQ_REMOVE(&queue->pending, command, link);
	if (command->event)
		driver->clReleaseEvent(command->event);
	TAILQ_INSERT_HEAD(&queue->collected, command, link);
}

/* Collects the finished commands, and writes those that no other can precede: those that started before this sweep, and
 * before any call that has yet to return. In an in-order queue, the sweep stops at the first unfinished command. */
static void sweep(struct opencl_queue *queue)
{
	uint64_t now = clock_ticks(), horizon = now, blocked_after = UINT64_MAX;
	size_t in_vain = 0;
	trade_commands(queue);
	for (struct opencl_command *next = TAILQ_FIRST(&queue->pending), *command;
	     (command = next) && command->launch.ticks <= blocked_after;) {
		next = TAILQ_NEXT(command, link);
		uint64_t returned = command->returned;
		if (returned && (!command->event || collect_command(queue, command, &now))) {
			remove_command(queue, command);
			continue;
		}
		if (!returned && command->launch.ticks < horizon)
			horizon = command->launch.ticks;
		if (returned && queue->in_order && returned < blocked_after)
			blocked_after = returned;
		in_vain++;
	}
	device_queue_write(&queue->rows, horizon);
	atomic_store_explicit(&queue->polled_in_vain, in_vain, memory_order_relaxed);
	atomic_store_explicit(&queue->credit, 0, memory_order_relaxed);
}

/* Each call earns credit, and a sweep costs as much as the last one polled in vain. So a long backlog costs no more for
 * each command than a short one. Threads may overwrite each other's credit, which only delays a sweep. */
static bool is_due(struct opencl_queue *queue, enum collect_occasion occasion)
{
	size_t credit = atomic_load_explicit(&queue->credit, memory_order_relaxed) +
	                (occasion == AFTER_WAIT ? POLLS_PER_WAIT : 1);
	size_t price = atomic_load_explicit(&queue->polled_in_vain, memory_order_relaxed) +
	               (occasion == AFTER_WAIT ? 0 : COLLECT_EVERY);
	atomic_store_explicit(&queue->credit, credit, memory_order_relaxed);
	return occasion == AT_FINISH || credit >= price;
}

void queue_collect(struct opencl_queue *queue, enum collect_occasion occasion)
{
	if (queue && is_due(queue, occasion) && pthread_mutex_trylock(&queue->collecting) == 0) {
		sweep(queue);
		pthread_mutex_unlock(&queue->collecting);
	}
}

void queues_collect(enum collect_occasion occasion)
{
	for (struct opencl_queue *queue = queues; queue; queue = queue->next)
		queue_collect(queue, occasion);
}

/* A driver may be gone when recording ends. Its exit handlers are older than this one, so they run later. */
static void collect_at_exit(void)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENCL);
	if (thread) {
		queues_collect(AT_FINISH);
		thread_release(thread);
	}
	exiting = true;
}

static bool take_over(struct opencl_queue *queue, cl_command_queue handle, bool in_order)
{
	if (queue->handle || pthread_mutex_trylock(&queue->collecting) != 0)
		return false;
	trade_commands(queue);
	bool idle = TAILQ_EMPTY(&queue->pending);
	if (idle) {
		queue->in_order = in_order;
		queue->references = 1;
		queue->handle = handle;
	}
	pthread_mutex_unlock(&queue->collecting);
	return idle;
}

static void add_queue(cl_command_queue handle, cl_device_id device, bool in_order)
{
	uint32_t devices = 0, device_number = 0, number = 1;
	struct opencl_queue *_Atomic *link = &queues, *queue;
	for (; (queue = *link); link = &queue->next) {
		devices = queue->device_number > devices ? queue->device_number : devices;
		if (queue->device != device)
			continue;
		if (take_over(queue, handle, in_order))
			return;
		device_number = queue->device_number;
		number++;
	}
	if (!(queue = malloc(sizeof *queue)))
		return;
	*queue = (struct opencl_queue){.device = device,
	                               .device_number = device_number ? device_number : devices + 1,
	                               .handle = handle,
	                               .references = 1,
	                               .collecting = PTHREAD_MUTEX_INITIALIZER,
	                               .in_order = in_order,
	                               .adding = PTHREAD_MUTEX_INITIALIZER};
	TAILQ_INIT(&queue->incoming);
	TAILQ_INIT(&queue->spare);
	TAILQ_INIT(&queue->pending);
	TAILQ_INIT(&queue->collected);
	device_queue_open(&queue->rows, clock_ticks(), number, "OpenCL-D%u.Q", queue->device_number);
	if (!device_number)
		atexit(collect_at_exit);
	*link = queue;
}

void queue_created(cl_command_queue handle, cl_device_id device)
{
	/* The release of a queue that had this handle may have gone unseen. */
	struct opencl_queue *earlier = queue_find(handle);
	if (earlier)
		earlier->handle = NULL;

	cl_command_queue_properties bits = 0;
	driver->clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof bits, &bits, NULL);
	if (!(bits & CL_QUEUE_PROFILING_ENABLE) || bits & CL_QUEUE_ON_DEVICE)
		return;
	queues_collect(AFTER_WAIT);
	pthread_mutex_lock(&creating);
	add_queue(handle, device, !(bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
	pthread_mutex_unlock(&creating);
}

void queue_retained(cl_command_queue handle)
{
	struct opencl_queue *queue = queue_find(handle);
	if (queue)
		queue->references++;
}

void queue_releasing(cl_command_queue handle)
{
	struct opencl_queue *queue = queue_find(handle);
	if (queue && --queue->references == 0) {
		queue_collect(queue, AT_FINISH);
		queue->handle = NULL;
	}
}

static void finish_queue(struct opencl_queue *queue)
{
	queue->in_order = false;
	if (!exiting)
		sweep(queue);
	trade_commands(queue);
	for (struct opencl_command *next = TAILQ_FIRST(&queue->pending), *command; (command = next);) {
		next = TAILQ_NEXT(command, link);
		unfinished += !command->returned || command->event;
		if (command->returned && !exiting)
			remove_command(queue, command);
	}
	device_queue_write(&queue->rows, UINT64_MAX);
}

void queues_finish(void)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENCL);
	if (!thread)
		return;
	for (struct opencl_queue *queue = queues; queue; queue = queue->next) {
		pthread_mutex_lock(&queue->collecting);
		finish_queue(queue);
		pthread_mutex_unlock(&queue->collecting);
	}
	device_report_missing(failed, "OpenCL command(s) that failed or had no times");
	device_report_missing(unfinished, "OpenCL command(s) that had not finished when recording ended");
	thread_release(thread);
}
