#include "runtime/openmp/task.h"

#include "runtime/openmp/untied.h"

enum { IDENTIFIERS_AT_ONCE = 1024 };

int64_t openmp_task_new_identifier(void)
{
	static _Atomic int64_t handed_out;
	static THREAD_LOCAL int64_t last;
	if (last % IDENTIFIERS_AT_ONCE == 0)
		last = atomic_fetch_add_explicit(&handed_out, IDENTIFIERS_AT_ONCE, memory_order_relaxed);
	return ++last;
}

void openmp_task_suspend(enum openmp_construct construct, int64_t *resume_point)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	*resume_point = 0;
	if (!thread)
		return;
	if (UNLIKELY(construct == OPENMP_TASKGROUP)) { /* Extrae shows a taskgroup's start as a call of its own */
		int64_t start = untied_suspend(thread);
		thread_enter(thread, openmp_construct_id(OPENMP_TASKGROUP_START), clock_ticks());
		untied_resume(thread, start, clock_ticks());
	}
	uint32_t id = openmp_construct_id(construct);
	*resume_point = untied_suspend(thread);
	thread_enter(thread, id, clock_ticks());
	thread_release(thread);
}

void openmp_task_create(uint32_t creation, int64_t *identifier, int64_t *resume_point)
{
	struct thread *thread = creation ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread) {
		*identifier = *resume_point = 0;
		return;
	}
	*identifier = openmp_task_new_identifier();
	*resume_point = untied_suspend(thread);
	thread_enter(thread, creation, clock_ticks());
	thread_value(thread, TYPE_OMP_TASK_IDENTIFIER, *identifier);
	thread_release(thread);
}

void openmp_task_resume(int64_t resume_point)
{
	struct thread *thread = resume_point ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (thread) {
		untied_resume(thread, resume_point, clock_ticks());
		thread_release(thread);
	}
}

void openmp_task_begin(uint32_t body, int64_t identifier, bool is_untied)
{
	struct thread *thread = body ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	untied_begin_task(thread, is_untied, ticks);
	thread_enter(thread, body, ticks);
	thread_value(thread, TYPE_OMP_TASK_IDENTIFIER, identifier);
	thread_release(thread);
}

void openmp_task_end(uint32_t body)
{
	struct thread *thread = body ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	thread_leave(thread, body, clock_ticks());
	untied_end_task(thread);
	thread_release(thread);
}
