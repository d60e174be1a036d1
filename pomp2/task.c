/* task.c: tasks, and the points at which a thread may run them: barriers, taskwait and the like. */
#include "pomp2/context.h"
#include "pomp2/include/tracecc/hooks.h"
#include "pomp2/openmp.h"

enum { IDENTIFIERS_AT_ONCE = 1024 };

FRAME(barrier, .type = TYPE_OMP_BARRIER, .value = 1, .state = STATE_SYNCHRONIZATION, .label = "Begin");
FRAME(taskwait, .type = TYPE_OMP_TASKWAIT, .value = 1, .state = STATE_SYNCHRONIZATION, .label = "Begin");
FRAME(taskyield, .type = TYPE_OMP_TASKYIELD, .value = 1, .state = STATE_SYNCHRONIZATION, .label = "Begin");
FRAME(taskloop, .type = TYPE_OMP_TASKLOOP, .value = 1, .label = "Begin");
FRAME(taskloop_wait, .state = STATE_SYNCHRONIZATION);
FRAME(target, .type = TYPE_OMP_TARGET, .value = 1, .state = STATE_MEMORY_TRANSFER, .label = "Begin");
FRAME(taskgroup, .type = TYPE_OMP_TASKGROUP, .value = 1, .label = "Begin");
FRAME(taskgroup_start, .type = TYPE_OMP_TASKGROUP_CALL, .value = 1, .state = STATE_SYNCHRONIZATION, .label = "Start");
FRAME(taskgroup_end, .type = TYPE_OMP_TASKGROUP_CALL, .value = 2, .state = STATE_SYNCHRONIZATION, .label = "End");

PUBLIC int64_t POMP2_Get_new_task_handle(void)
{
	static _Atomic int64_t handed_out;
	static THREAD_LOCAL int64_t last;
	if (last % IDENTIFIERS_AT_ONCE == 0)
		last = atomic_fetch_add_explicit(&handed_out, IDENTIFIERS_AT_ONCE, memory_order_relaxed);
	return ++last;
}

static void suspend(struct lazy_definition *frame, int64_t *bookmark)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	*bookmark = 0;
	if (!thread)
		return;
	uint32_t id = definition_lazy_id(frame);
	*bookmark = context_suspend(thread);
	thread_enter(thread, id, clock_ticks());
	thread_release(thread);
}

static void resume(void **handle, int64_t bookmark)
{
	(void)handle;
	struct thread *thread = bookmark ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (thread) {
		context_resume(thread, bookmark, clock_ticks());
		thread_release(thread);
	}
}
HOOK_TAKING_TASK(POMP2_Barrier_exit, pomp2_barrier_exit_, resume);
HOOK_TAKING_TASK(POMP2_Implicit_barrier_exit, pomp2_implicit_barrier_exit_, resume);
HOOK_TAKING_TASK(POMP2_Taskwait_end, pomp2_taskwait_end_, resume);
HOOK_TAKING_TASK(POMP2_Task_create_end, pomp2_task_create_end_, resume);
HOOK_TAKING_TASK(POMP2_Untied_task_create_end, pomp2_untied_task_create_end_, resume);

static void enter_barrier(void **handle, int64_t *bookmark, const char *text, size_t length)
{
	(void)handle, (void)text, (void)length;
	suspend(&barrier, bookmark);
}
HOOK_GIVING_TASK(POMP2_Barrier_enter, pomp2_barrier_enter_, enter_barrier);

PUBLIC void POMP2_Implicit_barrier_enter(void **handle, int64_t *bookmark)
{
	enter_barrier(handle, bookmark, NULL, 0);
}
ALIAS(pomp2_implicit_barrier_enter_, POMP2_Implicit_barrier_enter);

PUBLIC int64_t tracecc_closing_barrier_enter(void)
{
	int64_t bookmark = 0;
	if (worksharing_is_innermost())
		suspend(&barrier, &bookmark);
	return bookmark;
}

PUBLIC void tracecc_closing_barrier_exit(int64_t task)
{
	resume(NULL, task);
}

static void begin_taskwait(void **handle, int64_t *bookmark, const char *text, size_t length)
{
	(void)handle, (void)text, (void)length;
	suspend(&taskwait, bookmark);
}
HOOK_GIVING_TASK(POMP2_Taskwait_begin, pomp2_taskwait_begin_, begin_taskwait);

static const struct {
	const char *type;
	struct lazy_definition *frame;
} constructs[] = {{"target", &target}, {"taskloop", &taskloop}, {"taskgroup", &taskgroup}, {"taskyield", &taskyield}};

static THREAD_LOCAL void **unclaimed_taskloop;

/* The handle's outer number is the construct's place in the table, from 1. The inner one is a taskloop's tasks. */
static __attribute__((noinline)) struct region_ids define_construct(void **handle, const char *text, size_t length)
{
	struct region_description description;
	region_describe(&description, text, length);
	uint32_t place = sizeof constructs / sizeof *constructs;
	while (place > 1 && strcmp(constructs[place - 1].type, description.type) != 0)
		place--;
	struct thread *thread = constructs[place - 1].frame == &taskloop ? thread_acquire_for(RECORD_OPENMP) : NULL;
	uint32_t code = thread ? openmp_define_code(TYPE_OMP_TASK, STATE_RUNNING, "taskloop", &description) : 0;
	if (thread)
		thread_release(thread);
	return region_store(handle, (struct region_ids){place, code});
}

static void enter_construct(void **handle, int64_t *bookmark, const char *text, size_t length)
{
	struct region_ids region = region_load(handle);
	struct lazy_definition *frame =
		constructs[(region.outer ? region : define_construct(handle, text, length)).outer - 1].frame;
	if (frame == &taskgroup) {
		suspend(&taskgroup_start, bookmark);
		resume(handle, *bookmark);
	}
	suspend(frame, bookmark);
	unclaimed_taskloop = region_load(handle).inner ? handle : NULL;
}
HOOK_GIVING_TASK(tracecc_construct_enter, tracecc_construct_enter_, enter_construct);

static void exit_construct(void **handle, int64_t bookmark)
{
	unclaimed_taskloop = NULL;
	resume(handle, bookmark);
}
HOOK_TAKING_TASK(tracecc_construct_exit, tracecc_construct_exit_, exit_construct);

PUBLIC void **tracecc_taskloop_claim(void)
{
	void **handle = unclaimed_taskloop;
	int64_t bookmark = 0;
	if (handle)
		suspend(&taskloop_wait, &bookmark);
	unclaimed_taskloop = NULL;
	return handle;
}

static void wait_for_taskgroup(void **handle, int64_t bookmark)
{
	(void)handle;
	suspend(&taskgroup_end, &bookmark);
}
HOOK_TAKING_TASK(tracecc_taskgroup_wait, tracecc_taskgroup_wait_, wait_for_taskgroup);

static __attribute__((noinline)) struct region_ids define_task(void **handle, const char *text, size_t length)
{
	struct region_description description;
	region_describe(&description, text, length);
	return region_store(
		handle,
		(struct region_ids){openmp_define_code(TYPE_OMP_TASK_CREATION, STATE_SCHEDULING, "task", &description),
	                            openmp_define_code(TYPE_OMP_TASK, STATE_RUNNING, "task", &description)});
}

static void create(void **handle, int64_t *task, int64_t *bookmark, const char *text, size_t length)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	*task = *bookmark = 0;
	if (!thread)
		return;
	struct region_ids region = region_load(handle);
	if (UNLIKELY(!region.outer))
		region = define_task(handle, text, length);
	*task = POMP2_Get_new_task_handle();
	*bookmark = context_suspend(thread);
	thread_enter(thread, region.outer, clock_ticks());
	thread_value(thread, TYPE_OMP_TASK_IDENTIFIER, *task);
	thread_release(thread);
}

PUBLIC void POMP2_Task_create_begin(void **handle, int64_t *task, int64_t *bookmark, int condition, const char *text)
{
	(void)condition;
	create(handle, task, bookmark, text, C_STRING);
}
ALIAS(POMP2_Untied_task_create_begin, POMP2_Task_create_begin);

PUBLIC void pomp2_task_create_begin_(void **handle, int64_t *task, int64_t *bookmark, const void *condition,
                                     const char *text, size_t length)
{
	(void)condition;
	create(handle, task, bookmark, text, length);
}
ALIAS(pomp2_untied_task_create_begin_, pomp2_task_create_begin_);

HOT_INLINE void begin(void **handle, int64_t task, bool untied)
{
	struct region_ids region = region_load(handle);
	struct thread *thread = region.outer ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	context_begin_task(thread, untied, ticks);
	thread_enter(thread, region.inner, ticks);
	thread_value(thread, TYPE_OMP_TASK_IDENTIFIER, task);
	thread_release(thread);
}

static void begin_tied(void **handle, int64_t task)
{
	begin(handle, task, false);
}
HOOK_TAKING_TASK(POMP2_Task_begin, pomp2_task_begin_, begin_tied);

static void begin_untied(void **handle, int64_t task)
{
	begin(handle, task, true);
}
HOOK_TAKING_TASK(POMP2_Untied_task_begin, pomp2_untied_task_begin_, begin_untied);

static void end(void **handle)
{
	struct region_ids region = region_load(handle);
	struct thread *thread = region.outer ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	thread_leave(thread, region.inner, clock_ticks());
	context_end_task(thread);
	thread_release(thread);
}
HOOK(POMP2_Task_end, pomp2_task_end_, end);
HOOK(POMP2_Untied_task_end, pomp2_untied_task_end_, end);

PUBLIC void tracecc_taskloop_task_begin(void **handle)
{
	begin_tied(handle, POMP2_Get_new_task_handle());
}
ALIAS(tracecc_taskloop_task_end, POMP2_Task_end);
