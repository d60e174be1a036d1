/* task.c: tasks, barriers and the other scheduling points. POMP2's task handles carry the model's identifiers and
 * resume points. A task's region holds the IDs of its creation and of its body. */
#include "runtime/openmp/task.h"

#include "pomp2/hook.h"

PUBLIC int64_t POMP2_Get_new_task_handle(void)
{
	return openmp_task_new_identifier();
}

HOOK_GIVING_TASK(POMP2_Barrier_enter, pomp2_barrier_enter_, openmp_task_suspend(OPENMP_BARRIER, task));
HOOK_GIVING_TASK(POMP2_Taskwait_begin, pomp2_taskwait_begin_, openmp_task_suspend(OPENMP_TASKWAIT, task));
HOOK_TAKING_TASK(POMP2_Barrier_exit, pomp2_barrier_exit_, openmp_task_resume(task));
HOOK_TAKING_TASK(POMP2_Implicit_barrier_exit, pomp2_implicit_barrier_exit_, openmp_task_resume(task));
HOOK_TAKING_TASK(POMP2_Taskwait_end, pomp2_taskwait_end_, openmp_task_resume(task));

PUBLIC void POMP2_Implicit_barrier_enter(HANDLE, int64_t *task)
{
	openmp_task_suspend(OPENMP_BARRIER, task);
}
ALIAS(pomp2_implicit_barrier_enter_, POMP2_Implicit_barrier_enter);

PUBLIC int64_t tracecc_closing_barrier_enter(void)
{
	int64_t task = 0;
	if (openmp_construct_in_worksharing())
		openmp_task_suspend(OPENMP_BARRIER, &task);
	return task;
}

PUBLIC void tracecc_closing_barrier_exit(int64_t task)
{
	openmp_task_resume(task);
}

static struct region_ids define_task(const struct region_description *description, const struct openmp_location *where)
{
	(void)description;
	return (struct region_ids){openmp_construct_define("task", TYPE_OMP_TASK_CREATION, where),
	                           openmp_construct_define("task", TYPE_OMP_TASK, where)};
}

HOOK_WITH_PARAMETERS(POMP2_Task_create_begin, pomp2_task_create_begin_,
                     openmp_task_create(hook_region(handle, text, length, define_task).outer, new_task, task), HANDLE,
                     int64_t *new_task, int64_t *task, IGNORED(condition));
ALIAS(POMP2_Untied_task_create_begin, POMP2_Task_create_begin);
ALIAS(pomp2_untied_task_create_begin_, pomp2_task_create_begin_);
HOOK_TAKING_TASK(POMP2_Task_create_end, pomp2_task_create_end_, openmp_task_resume(task));
HOOK_TAKING_TASK(POMP2_Untied_task_create_end, pomp2_untied_task_create_end_, openmp_task_resume(task));

HOOK_TAKING_TASK(POMP2_Task_begin, pomp2_task_begin_, openmp_task_begin(region_load(handle).inner, task, false));
HOOK_TAKING_TASK(POMP2_Untied_task_begin, pomp2_untied_task_begin_,
                 openmp_task_begin(region_load(handle).inner, task, true));
HOOK(POMP2_Task_end, pomp2_task_end_, openmp_task_end(region_load(handle).inner));
HOOK(POMP2_Untied_task_end, pomp2_untied_task_end_, openmp_task_end(region_load(handle).inner));

/* The constructs that POMP2 lacks. The handle holds an enum openmp_construct and the ID of a taskloop's body. */

static THREAD_LOCAL void **unclaimed_taskloop;

static struct region_ids define_construct(const struct region_description *description,
                                          const struct openmp_location *where)
{
	if (strcmp(description->type, "taskloop") == 0)
		return (struct region_ids){OPENMP_TASKLOOP, openmp_construct_define("taskloop", TYPE_OMP_TASK, where)};
	if (strcmp(description->type, "taskgroup") == 0)
		return (struct region_ids){OPENMP_TASKGROUP, 0};
	return (struct region_ids){strcmp(description->type, "taskyield") == 0 ? OPENMP_TASKYIELD : OPENMP_TARGET, 0};
}

static void enter_construct(void **handle, struct region_ids region, int64_t *task)
{
	*task = 0;
	if (region.outer)
		openmp_task_suspend(region.outer, task);
	unclaimed_taskloop = region.inner ? handle : NULL;
}

HOOK_GIVING_TASK(tracecc_construct_enter, tracecc_construct_enter_,
                 enter_construct(handle, hook_region(handle, text, length, define_construct), task));
HOOK_TAKING_TASK(tracecc_construct_exit, tracecc_construct_exit_,
                 (unclaimed_taskloop = NULL, openmp_task_resume(task)));
HOOK_TAKING_TASK(tracecc_taskgroup_wait, tracecc_taskgroup_wait_, openmp_task_suspend(OPENMP_TASKGROUP_END, &task));

PUBLIC void **tracecc_taskloop_claim(void)
{
	void **handle = unclaimed_taskloop;
	if (handle)
		openmp_task_suspend(OPENMP_WAIT, &(int64_t){0});
	unclaimed_taskloop = NULL;
	return handle;
}

PUBLIC void tracecc_taskloop_task_begin(void **handle)
{
	openmp_task_begin(region_load(handle).inner, openmp_task_new_identifier(), false);
}
ALIAS(tracecc_taskloop_task_end, POMP2_Task_end);
