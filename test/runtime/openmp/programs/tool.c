/* Another OMPT tool, which checks that its words for regions and tasks stay its own. */
#include <omp-tools.h>
#include <stdio.h>

static _Atomic int regions, members, tasks, threads;

static void begin_thread(ompt_thread_t kind, ompt_data_t *thread)
{
	threads++;
}

static void begin_region(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region, unsigned size, int flags,
                         const void *code)
{
	regions += !region->value;
	region->value = 42;
}

static void step_member(ompt_scope_endpoint_t end, ompt_data_t *region, ompt_data_t *task, unsigned size,
                        unsigned number, int flags)
{
	members += end == ompt_scope_begin && region && region->value == 42;
}

static void create_task(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags, int depends,
                        const void *code)
{
	task->value += 43;
}

static void schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
	tasks += status == ompt_task_complete && prior->value == 43;
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
	ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
	set(ompt_callback_thread_begin, (ompt_callback_t)begin_thread);
	set(ompt_callback_parallel_begin, (ompt_callback_t)begin_region);
	set(ompt_callback_implicit_task, (ompt_callback_t)step_member);
	set(ompt_callback_task_create, (ompt_callback_t)create_task);
	return set(ompt_callback_task_schedule, (ompt_callback_t)schedule) == ompt_set_always;
}

static void finalize(ompt_data_t *data)
{
	printf("%d regions, %d members, %d tasks, %s\n", regions, members, tasks,
	       threads > 2 ? "several threads" : "few threads"); /* a nested team may take another's threads */
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *library)
{
	static ompt_start_tool_result_t tool = {initialize, finalize};
	return &tool;
}
