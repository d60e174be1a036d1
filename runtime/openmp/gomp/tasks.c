/* tasks.c: the entry points that create tasks. Their first five arguments are the task's function, its data, a function
 * that copies the data or NULL, and the copy's size and alignment. Each task runs one of our functions instead, which
 * finds what it needs in a header before the program's own data. */
#include <alloca.h>
#include <stdarg.h>
#include <stdlib.h>

#include "runtime/openmp/gomp/entry.h"
#include "runtime/openmp/model/task.h"

/* libgomp's flags. */
enum {
	PLAIN_FLAGS = 1 << 0 | 1 << 1 | 1 << 2 | 1 << 4, /* untied, final, mergeable and priority */
	GRAINSIZE_FLAG = 1 << 9,
	REDUCTION_FLAG = 1 << 12,
};

enum {
	MAX_COPIED_TASKS = 4096, /* of a taskloop; libgomp may put that many copies of our header on the stack */
	MAX_STACK_BYTES = 1024,
	SMALL_WORDS = 16,
};

typedef uint32_t __attribute__((may_alias)) any_word;
typedef void task_function(void *data);
typedef void copy_function(void *to, void *from);

/* libgomp uses the first words of a task's data: for the event of `detach`, or for a taskloop's bounds and reductions. */
struct task_header {
	intptr_t words[3];
	task_function *run;
	int64_t identifier; /* 0 in a taskloop */
	uint32_t body;
	uint16_t offset;       /* of the program's data, in units of the header's alignment */
	uint16_t shared_words; /* how many libgomp has written for the task */
};

/* What libgomp gets as the data of a task that has a copy function. */
struct copy_request {
	struct task_header header;
	copy_function *copy;
	void *original;
	bool has_event;
};

enum { HEADER_UNIT = _Alignof(struct task_header) };

static void *data_of(struct task_header *header)
{
	return (char *)header + (size_t)header->offset * HEADER_UNIT;
}

static GOMP_CALLS_PROGRAM void run_task(struct task_header *header)
{
	intptr_t *data = data_of(header);
	for (unsigned i = 0; i < header->shared_words; i++)
		memcpy(data + i, &header->words[i], sizeof *data);
	uint32_t body = header->body;
	openmp_task_begin(body, header->identifier ? header->identifier : openmp_task_new_identifier(),
	                  OPENMP_TASK_STAYS);
	header->run(data);
	openmp_task_end(body, OPENMP_TASK_STAYS);
}

static void copy_task(struct task_header *to, const struct copy_request *request)
{
	*to = request->header;
	if (request->has_event)
		memcpy(request->original, request->header.words, sizeof *to->words);
	request->copy(data_of(to), request->original);
}

static size_t unit_for(intptr_t alignment)
{
	return (size_t)alignment < HEADER_UNIT ? HEADER_UNIT : (size_t)alignment;
}

static size_t offset_for(intptr_t alignment)
{
	return (sizeof(struct task_header) + unit_for(alignment) - 1) & -unit_for(alignment);
}

/* Calls the real function with the header before the data. A task without a copy function must get none: libgomp would
 * then run it even after its taskgroup was cancelled. */
HOT_INLINE void create(gomp_function *real, struct task_header header, bool has_event, GOMP_PARAMETERS)
{
	size_t unit = unit_for(e), offset = offset_for(e), bytes = offset + (size_t)d;
	char *allocated = NULL;
	if (offset / HEADER_UNIT > UINT16_MAX ||
	    (!c && bytes + unit > MAX_STACK_BYTES && !(allocated = malloc(bytes + unit)))) {
		real(GOMP_ARGUMENTS);
		return;
	}
	header.run = (task_function *)a;
	header.offset = (uint16_t)(offset / HEADER_UNIT);
	if (c) {
		struct copy_request request = {header, (copy_function *)c, (void *)b, has_event};
		real((intptr_t)run_task, (intptr_t)&request, (intptr_t)copy_task, (intptr_t)bytes, (intptr_t)unit, f, g,
		     h, i, j, k);
		return;
	}
	char *block = allocated ? allocated : alloca(bytes + unit);
	block += -(uintptr_t)block & (unit - 1);
	*(struct task_header *)block = header;
	if (b)
		memcpy(block + offset, (const void *)b, (size_t)d);
	real((intptr_t)run_task, (intptr_t)block, 0, (intptr_t)bytes, (intptr_t)unit, f, g, h, i, j, k);
	if (allocated)
		free(allocated);
}

/* The list is the number of items, the number of those that are written, and their addresses. Since OpenMP 5 it may be 0,
 * the number of items, the numbers of written, mutually exclusive and read ones, their addresses, and `depobj`s. */
static void report_dependences(void *const *list)
{
	enum { DEPEND_IN = 1 };
	const uintptr_t *counts = (const uintptr_t *)list;
	bool is_long = !counts[0];
	uintptr_t total = counts[is_long];
	if (!total)
		return;
	uintptr_t written = is_long ? counts[2] + counts[3] : counts[1], direct = is_long ? written + counts[4] : total;
	void *const *items = list + (is_long ? 5 : 2);
	for (uintptr_t n = 0; n < total; n++) {
		void *const *object = items[n];
		if (n < direct)
			openmp_task_depend(items[n], n < written);
		else
			openmp_task_depend(object[0], (uintptr_t)object[1] != DEPEND_IN);
	}
}

/* The later arguments are the `if` clause, flags, dependences, priority and the event of `detach`. */
static __attribute__((noinline)) intptr_t record_any_task(GOMP_PARAMETERS)
{
	gomp_function *real = gomp_arrival.gate->callees.real;
	struct openmp_new_task task;
	int64_t point = openmp_task_create_at((const void *)a, &task);
	struct task_header header = {.identifier = task.identifier, .body = task.body};
	if (g & GOMP_DEPEND_FLAG)
		report_dependences((void *const *)h);
	if (g & GOMP_DETACH_FLAG)
		openmp_task_detach();
	if (!point)
		return real(GOMP_ARGUMENTS);
	bool has_event = g & GOMP_DETACH_FLAG && b;
	header.shared_words = has_event && !c;
	if (has_event) /* libgomp writes no event for a task that it discards */
		memcpy(header.words, (const void *)b, sizeof *header.words);
	create(real, header, has_event, GOMP_ARGUMENTS);
	openmp_task_resume(point);
	return 0;
}

/* Most tasks have a few words of data that libgomp only copies, and need a shorter header. */
struct small_task {
	task_function *run;
	struct openmp_new_task made;
	_Alignas(uint64_t) any_word data[SMALL_WORDS];
};

static GOMP_CALLS_PROGRAM void run_small_task(struct small_task *task)
{
	uint32_t body = task->made.body;
	openmp_task_begin(body, task->made.identifier, OPENMP_TASK_STAYS);
	task->run(task->data);
	openmp_task_end(body, OPENMP_TASK_STAYS);
}

HOT_INLINE void record_small_task(intptr_t run, const volatile any_word *data, intptr_t bytes, intptr_t is_deferred,
                                  intptr_t flags, intptr_t priority)
{
	gomp_function *real = gomp_arrival.gate->callees.real;
	struct small_task task;
	task.run = (task_function *)run;
	/* Word by word: a wider load would wait for the program's stores. */
	for (size_t n = 0; n < (size_t)bytes / sizeof(any_word); n++)
		task.data[n] = data[n];
	int64_t point = openmp_task_create_at((const void *)run, &task.made);
	if (point)
		real((intptr_t)run_small_task, (intptr_t)&task, 0, (intptr_t)offsetof(struct small_task, data) + bytes,
		     _Alignof(struct small_task), is_deferred, flags, 0, priority, 0, 0);
	else
		real((intptr_t)task.run, (intptr_t)task.data, 0, bytes, _Alignof(struct small_task), is_deferred, flags,
		     0, priority, 0, 0);
	openmp_task_resume(point);
}

/* The parameters that may lie on the stack have no names, as in gate.c. */
intptr_t gomp_task(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, ...)
{
	va_list rest;
	va_start(rest, f);
	intptr_t g = va_arg(rest, intptr_t), h = va_arg(rest, intptr_t), i = va_arg(rest, intptr_t);
	if (!((uint32_t)g & ~(uint32_t)PLAIN_FLAGS) && !c && (size_t)d <= SMALL_WORDS * sizeof(any_word) &&
	    d % (intptr_t)sizeof(any_word) == 0 && (size_t)e <= _Alignof(struct small_task)) {
		record_small_task(a, (const any_word *)b, d, f, g, i);
	} else {
		intptr_t j = va_arg(rest, intptr_t), k = va_arg(rest, intptr_t);
		record_any_task(GOMP_ARGUMENTS);
	}
	va_end(rest);
	return 0;
}

/* The real function has no arguments. */
long gomp_taskwait(REGISTER_PARAMETERS)
{
	void (*real)(void) = (void (*)(void))gomp_arrival.gate->callees.real;
	GOMP_IGNORE_ARGUMENTS;
	int64_t point = openmp_task_suspend_at(OPENMP_TASKWAIT, gomp_call_site());
	real();
	if (point)
		openmp_task_resume(point);
	return 0;
}

intptr_t gomp_taskwait_with_depend(GOMP_PARAMETERS)
{
	gomp_function *real = gomp_arrival.gate->callees.real;
	int64_t point = openmp_task_suspend_at(OPENMP_TASKWAIT, gomp_call_site());
	report_dependences((void *const *)a);
	real(GOMP_ARGUMENTS);
	openmp_task_resume(point);
	return 0;
}

/* Unsigned bounds may count too many, which does no harm. */
static uintptr_t count_tasks(intptr_t flags, uintptr_t tasks, intptr_t start, intptr_t end, intptr_t step)
{
	uintptr_t span = step > 0 ? (uintptr_t)end - (uintptr_t)start : (uintptr_t)start - (uintptr_t)end;
	uintptr_t stride = step > 0 ? (uintptr_t)step : -(uintptr_t)step;
	return flags & GRAINSIZE_FLAG && tasks && step ? span / stride / tasks : tasks;
}

/* The later arguments are flags, the number of tasks or their grain size, priority, and the loop's start, end and step. */
intptr_t gomp_taskloop(GOMP_PARAMETERS)
{
	gomp_function *real = gomp_arrival.gate->callees.real;
	if (c && count_tasks(f, (uintptr_t)g, i, j, k) > MAX_COPIED_TASKS)
		return real(GOMP_ARGUMENTS);
	struct task_header header = {.shared_words = 2};
	int64_t point = openmp_task_loop_at((const void *)a, &header.body);
	if (!header.body)
		return real(GOMP_ARGUMENTS);
	if (f & REDUCTION_FLAG)
		memcpy(header.words, (const void *)b, sizeof header.words);
	create(real, header, false, GOMP_ARGUMENTS);
	openmp_task_resume(point);
	return 0;
}
