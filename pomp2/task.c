/* task.c: tasks, barriers and the other scheduling points. POMP2's task handles carry the model's identifiers and
 * resume points. A region holds the ID of its frame, which for a task is the body. */
#include "runtime/openmp/model/task.h"

#include "pomp2/hook.h"
#include "runtime/openmp/model/lock.h"

PUBLIC int64_t POMP2_Get_new_task_handle(void)
{
	return openmp_task_new_identifier();
}

static struct region_ids define_barrier(const struct region_description *description, struct openmp_location where)
{
	(void)description;
	return (struct region_ids){openmp_construct_define(OPENMP_BARRIER, where), 0};
}

static struct region_ids define_taskwait(const struct region_description *description, struct openmp_location where)
{
	(void)description;
	return (struct region_ids){openmp_construct_define(OPENMP_TASKWAIT, where), 0};
}

HOOK_GIVING_TASK(POMP2_Barrier_enter, pomp2_barrier_enter_,
                 *task = openmp_task_suspend(OPENMP_BARRIER, hook_region(handle, text, length, define_barrier).outer));
HOOK_GIVING_TASK(POMP2_Taskwait_begin, pomp2_taskwait_begin_,
                 *task = openmp_task_wait(hook_region(handle, text, length, define_taskwait).outer));
HOOK_TAKING_TASK(POMP2_Barrier_exit, pomp2_barrier_exit_, openmp_task_resume(task));
HOOK_TAKING_TASK(POMP2_Implicit_barrier_exit, pomp2_implicit_barrier_exit_, openmp_task_resume(task));
HOOK_TAKING_TASK(POMP2_Taskwait_end, pomp2_taskwait_end_, openmp_task_resume(task));

/* The handle is that of the construct that the barrier closes. */
PUBLIC void POMP2_Implicit_barrier_enter(HANDLE, int64_t *task)
{
	*task = openmp_task_suspend(OPENMP_BARRIER, hook_place(region_load(handle)));
}
ALIAS(pomp2_implicit_barrier_enter_, POMP2_Implicit_barrier_enter);

/* Only LLVM's and Intel's libraries move untied tasks, and only those that their own compilers have built. */
PUBLIC void __kmpc_omp_task(void) __attribute__((weak));

HOT_INLINE enum openmp_task_kind untied_kind(void)
{
	return __kmpc_omp_task ? OPENMP_TASK_MAY_MOVE : OPENMP_TASK_STAYS;
}

static struct region_ids define_task(const struct region_description *description, struct openmp_location where)
{
	(void)description;
	return (struct region_ids){openmp_construct_define(OPENMP_TASK, where), 0};
}

HOOK_WITH_PARAMETERS(POMP2_Task_create_begin, pomp2_task_create_begin_,
                     openmp_task_create(hook_region(handle, text, length, define_task).outer, new_task, task), HANDLE,
                     int64_t *new_task, int64_t *task, IGNORED(condition));
ALIAS(POMP2_Untied_task_create_begin, POMP2_Task_create_begin);
ALIAS(pomp2_untied_task_create_begin_, pomp2_task_create_begin_);
HOOK_TAKING_TASK(POMP2_Task_create_end, pomp2_task_create_end_, openmp_task_resume(task));
HOOK_TAKING_TASK(POMP2_Untied_task_create_end, pomp2_untied_task_create_end_, openmp_task_resume(task));

HOOK_TAKING_TASK(POMP2_Task_begin, pomp2_task_begin_,
                 openmp_task_begin(region_load(handle).outer, task, OPENMP_TASK_STAYS));
HOOK_TAKING_TASK(POMP2_Untied_task_begin, pomp2_untied_task_begin_,
                 openmp_task_begin(region_load(handle).outer, task, untied_kind()));
HOOK(POMP2_Task_end, pomp2_task_end_, openmp_task_end(region_load(handle).outer, OPENMP_TASK_STAYS));
HOOK(POMP2_Untied_task_end, pomp2_untied_task_end_, openmp_task_end(region_load(handle).outer, untied_kind()));

/* The constructs that POMP2 lacks. The handle holds an enum openmp_construct, and the ID of a task at the same place,
 * which is a taskloop's body. A sink has the ID of its wait instead, and a source has none. */

static struct region_ids define_construct(const struct region_description *description, struct openmp_location where)
{
	if (strcmp(description->type, "sink") == 0)
		return (struct region_ids){OPENMP_ORDERED, openmp_construct_define(OPENMP_ORDERED, where)};
	if (strcmp(description->type, "source") == 0)
		return (struct region_ids){OPENMP_ORDERED, 0};
	enum openmp_construct construct = strcmp(description->type, "taskloop") == 0    ? OPENMP_TASKLOOP
	                                  : strcmp(description->type, "taskgroup") == 0 ? OPENMP_TASKGROUP
	                                  : strcmp(description->type, "taskyield") == 0 ? OPENMP_TASKYIELD
	                                                                                : OPENMP_TARGET;
	where.name = description->type;
	return (struct region_ids){construct, openmp_construct_define(OPENMP_TASK, where)};
}

static int64_t enter_construct(struct region_ids region)
{
	if (region.outer == OPENMP_ORDERED) {
		if (!region.inner)
			openmp_lock_source();
		return region.inner ? (int64_t)clock_ticks() : 0;
	}
	openmp_announced.task = region.outer == OPENMP_TASKLOOP ? region.inner : 0;
	return region.outer ? openmp_task_suspend(region.outer, region.inner) : 0;
}

static void leave_construct(struct region_ids region, int64_t task)
{
	if (region.outer != OPENMP_ORDERED)
		openmp_task_resume(task);
	else if (task)
		openmp_lock_sink(region.inner, (uint64_t)task);
}

HOOK_GIVING_TASK(tracecc_construct_enter, tracecc_construct_enter_,
                 *task = enter_construct(hook_region(handle, text, length, define_construct)));
HOOK_TAKING_TASK(tracecc_construct_exit, tracecc_construct_exit_, leave_construct(region_load(handle), task));
HOOK_TAKING_TASK(tracecc_taskgroup_wait, tracecc_taskgroup_wait_, (void)task;
                 openmp_task_suspend(OPENMP_TASKGROUP_END, 0));
