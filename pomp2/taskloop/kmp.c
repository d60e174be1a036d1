/* kmp.c: what gomp.c does, for a taskloop that Clang compiled. */
#include <stdatomic.h>
#include <stddef.h>

#include "pomp2/include/tracecc/hooks.h"

enum { MAX_LOOPS = 1024 };

struct kmp_task;
typedef int32_t task_function(int32_t thread, struct kmp_task *task);

/* How libomp's kmp_task_t begins. Each task of the loop is a copy of one such, padding included. */
struct kmp_task {
	void *shared;
	task_function *run;
	int32_t part;
	uint32_t loop; /* padding to libomp; to us, an index into `loops` */
};

static struct {
	task_function *_Atomic run;
	void **_Atomic region;
} loops[MAX_LOOPS];

static int32_t run_task(int32_t thread, struct kmp_task *task)
{
	void **region = loops[task->loop].region;
	tracecc_taskloop_task_begin(region);
	int32_t result = loops[task->loop].run(thread, task);
	tracecc_taskloop_task_end(region);
	return result;
}

static void divert(struct kmp_task *task, void **region)
{
	for (uint32_t loop = 0; loop < MAX_LOOPS; loop++) {
		task_function *known = loops[loop].run;
		if ((!known && atomic_compare_exchange_strong(&loops[loop].run, &known, task->run)) ||
		    known == task->run) {
			loops[loop].region = region;
			task->loop = loop;
			task->run = run_task;
			return;
		}
	}
}

typedef void taskloop_function(void *place, int thread, struct kmp_task *task, int condition, uint64_t *lower,
                               uint64_t *upper, int64_t step, int no_group, int schedule, uint64_t grain,
                               void *duplicate);
taskloop_function __real___kmpc_taskloop, __wrap___kmpc_taskloop;

void __wrap___kmpc_taskloop(void *place, int thread, struct kmp_task *task, int condition, uint64_t *lower,
                            uint64_t *upper, int64_t step, int no_group, int schedule, uint64_t grain, void *duplicate)
{
	void **region = tracecc_taskloop_claim();
	if (region)
		divert(task, region);
	__real___kmpc_taskloop(place, thread, task, condition, lower, upper, step, no_group, schedule, grain,
	                       duplicate);
}

/* Clang calls this form for a `strict` grain. LLVM 12 brought it. */
typedef void strict_taskloop_function(void *place, int thread, struct kmp_task *task, int condition, uint64_t *lower,
                                      uint64_t *upper, int64_t step, int no_group, int schedule, uint64_t grain,
                                      int is_strict, void *duplicate);
__attribute__((weak, visibility("default"))) strict_taskloop_function __real___kmpc_taskloop_5;
strict_taskloop_function __wrap___kmpc_taskloop_5;

void __wrap___kmpc_taskloop_5(void *place, int thread, struct kmp_task *task, int condition, uint64_t *lower,
                              uint64_t *upper, int64_t step, int no_group, int schedule, uint64_t grain, int is_strict,
                              void *duplicate)
{
	void **region = tracecc_taskloop_claim();
	if (region)
		divert(task, region);
	__real___kmpc_taskloop_5(place, thread, task, condition, lower, upper, step, no_group, schedule, grain,
	                         is_strict, duplicate);
}
