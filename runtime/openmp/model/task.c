#include "runtime/openmp/model/task.h"

#include "runtime/openmp/model/summary.h"
#include "runtime/openmp/model/untied.h"

enum { IDENTIFIERS_AT_ONCE = 1024 };

int64_t openmp_task_new_identifier(void)
{
	static _Atomic int64_t handed_out;
	static THREAD_LOCAL int64_t last;
	if (last % IDENTIFIERS_AT_ONCE == 0)
		last = atomic_fetch_add_explicit(&handed_out, IDENTIFIERS_AT_ONCE, memory_order_relaxed);
	return ++last;
}

/* Releases the thread. */
HOT_INLINE int64_t suspend(struct thread *thread, uint32_t id)
{
	int64_t point = untied_suspend(thread);
	thread_enter(thread, id, clock_ticks());
	thread_release(thread);
	return point;
}

int64_t openmp_task_suspend(enum openmp_construct construct, uint32_t place)
{
	openmp_is_hooked = construct == OPENMP_BARRIER;
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return 0;
	if (UNLIKELY(construct == OPENMP_TASKGROUP)) { /* Extrae shows a taskgroup's start as a call of its own */
		int64_t start = untied_suspend(thread);
		thread_enter(thread, openmp_construct_id(OPENMP_TASKGROUP_START), clock_ticks());
		untied_resume(thread, start, clock_ticks());
	}
	return suspend(thread, openmp_construct_like(construct, place));
}

static __attribute__((noinline)) int64_t wait_shown(uint32_t frame)
{
	struct thread *thread = frame ? thread_acquire_for(RECORD_OPENMP) : NULL;
	return thread ? suspend(thread, frame) : 0;
}

int64_t openmp_task_wait(uint32_t frame)
{
	openmp_is_hooked = true;
	return summary_phase() == SUMMARY_RUNS && !untied_current ? summary_wait(frame, NULL) : wait_shown(frame);
}

/* A thread that is shown as waiting is within a hook's frame, a team's last barrier or a taskloop. */
HOT_INLINE bool is_reported(const struct thread *thread, enum openmp_construct construct)
{
	const struct definition *newest = definition_of(openmp_construct_newest(thread));
	return newest->state == STATE_SYNCHRONIZATION ||
	       (construct == OPENMP_TARGET && newest->type == TYPE_OMP_TARGET);
}

static __attribute__((noinline)) int64_t suspend_shown_at(enum openmp_construct construct, const void *address)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return 0;
	if (is_reported(thread, construct)) {
		thread_release(thread);
		return 0;
	}
	/* The barrier that closes a loop has the loop's line. */
	bool closes = construct == OPENMP_BARRIER && openmp_construct_is_open(thread, OPENMP_LOOP);
	return suspend(thread, openmp_construct_at(thread, construct, closes ? NULL : address));
}

int64_t openmp_task_suspend_at(enum openmp_construct construct, const void *address)
{
	if (construct != OPENMP_TASKWAIT)
		return suspend_shown_at(construct, address);
	if (openmp_takes_hook())
		return 0;
	if (summary_phase() == SUMMARY_OFF)
		return suspend_shown_at(construct, address);
	return summary_phase() == SUMMARY_RUNS ? summary_wait(0, address) : 0;
}

int64_t openmp_task_loop_at(const void *address, uint32_t *body)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	*body = 0;
	if (!thread)
		return 0;
	int64_t point = untied_suspend(thread);
	uint64_t ticks = clock_ticks();
	if (openmp_announced.task && openmp_construct_is_open(thread, OPENMP_TASKLOOP)) {
		*body = openmp_announced.task;
		openmp_announced.task = 0;
		point = 0; /* the hook's end closes the wait */
	} else {
		*body = openmp_construct_at(thread, OPENMP_TASK, address);
		thread_enter(thread, openmp_construct_id(OPENMP_TASKLOOP), ticks);
	}
	thread_enter(thread, openmp_construct_id(OPENMP_WAIT), ticks);
	thread_release(thread);
	return point;
}

/* 0 if the task is not to be recorded by its caller. */
static uint32_t body_at(const void *address)
{
	if (openmp_takes_hook() || summary_phase() == SUMMARY_CREATES)
		return 0;
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return 0;
	uint32_t body = openmp_construct_is_open(thread, OPENMP_TASK_CREATION)
	                        ? 0
	                        : openmp_construct_at(thread, OPENMP_TASK, address);
	thread_release(thread);
	return body;
}

static __attribute__((noinline)) int64_t create(uint32_t body, int64_t *identifier, bool is_instant)
{
	struct thread *thread = body ? thread_acquire_for(RECORD_OPENMP) : NULL;
	*identifier = 0;
	if (!thread)
		return 0;
	summary_count_creation(thread, body);
	*identifier = openmp_task_new_identifier();
	int64_t point = untied_suspend(thread);
	uint64_t ticks = thread_enter(thread, openmp_construct_like(OPENMP_TASK_CREATION, body), clock_ticks());
	thread_value(thread, TYPE_OMP_TASK_IDENTIFIER, *identifier);
	if (is_instant)
		untied_resume(thread, point, ticks);
	thread_release(thread);
	return point;
}

HOT_INLINE bool is_folded(uint32_t body)
{
	return summary_phase() == SUMMARY_RUNS && summary_covers(body) && !untied_current;
}

static __attribute__((noinline)) void create_shown(uint32_t body, int64_t *identifier, int64_t *point)
{
	*point = create(body, identifier, false);
}

void openmp_task_create(uint32_t body, int64_t *identifier, int64_t *point)
{
	openmp_is_hooked = true;
	if (is_folded(body)) {
		*identifier = *point = summary.top->identifier;
		summary_create();
	} else {
		create_shown(body, identifier, point);
	}
}

/* 0 unless it is quick to tell that the task is folded. */
HOT_INLINE uint32_t folded_body_at(const void *address)
{
	uint32_t body = openmp_construct_known_at(OPENMP_TASK, address);
	return is_folded(body) && !openmp_is_hooked ? body : 0;
}

static __attribute__((noinline)) int64_t create_slowly_at(const void *address, struct openmp_new_task *task)
{
	task->body = body_at(address);
	return is_folded(task->body) ? (task->identifier = summary_create())
	                             : create(task->body, &task->identifier, false);
}

int64_t openmp_task_create_at(const void *address, struct openmp_new_task *task)
{
	uint32_t body = folded_body_at(address);
	if (!body)
		return create_slowly_at(address, task);
	*task = (struct openmp_new_task){summary.top->identifier, body};
	return summary_create();
}

void openmp_task_create_at_once(const void *address, struct openmp_new_task *task)
{
	if ((task->body = folded_body_at(address)) || is_folded(task->body = body_at(address)))
		summary_resume(task->identifier = summary_create());
	else
		create(task->body, &task->identifier, true);
}

void openmp_task_depend(const void *item, bool writes)
{
	struct thread *thread = summary_takes_dependence() ? NULL : thread_acquire_for(RECORD_OPENMP);
	if (thread) {
		thread_value(thread, writes ? TYPE_OMP_DEPEND_OUT : TYPE_OMP_DEPEND_IN, (intptr_t)item);
		thread_release(thread);
	}
}

void openmp_task_detach(void)
{
	summary_expect_long_wait();
}

static __attribute__((noinline)) void resume_shown(int64_t resume_point)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (thread) {
		untied_resume(thread, resume_point, clock_ticks());
		summary_drop_closed(thread);
		thread_release(thread);
	}
}

void openmp_task_resume(int64_t resume_point)
{
	openmp_is_hooked = false;
	if (resume_point < 0)
		summary_resume(resume_point);
	else if (resume_point)
		resume_shown(resume_point);
}

static __attribute__((noinline)) void begin_slowly(uint32_t body, int64_t identifier, enum openmp_task_kind kind)
{
	if (identifier < 0 && summary_begin(identifier, kind == OPENMP_TASK_CONTINUES))
		return;
	struct thread *thread = body ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	summary_prepare_shown(thread);
	uint64_t ticks = clock_ticks();
	untied_begin_task(thread, kind == OPENMP_TASK_MAY_MOVE, ticks);
	if (UNLIKELY(kind == OPENMP_TASK_CONTINUES))
		ticks = thread_reopen(thread, &(uint32_t){body}, 1, ticks);
	else
		ticks = thread_enter(thread, body, ticks);
	thread_value(thread, TYPE_OMP_TASK_IDENTIFIER, identifier < 0 ? 0 : identifier);
	if (kind != OPENMP_TASK_MAY_MOVE)
		summary_begin_shown(thread, body, kind == OPENMP_TASK_CONTINUES, ticks);
	thread_release(thread);
}

void openmp_task_begin(uint32_t body, int64_t identifier, enum openmp_task_kind kind)
{
	openmp_is_hooked = false;
	if (kind == OPENMP_TASK_CONTINUES || !summary_try_begin(identifier))
		begin_slowly(body, identifier, kind);
}

static __attribute__((noinline)) void end_shown(uint32_t body, enum openmp_task_kind kind)
{
	struct thread *thread = body ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	if (kind != OPENMP_TASK_MAY_MOVE)
		summary_end_shown(thread, ticks);
	thread_leave(thread, body, ticks);
	untied_end_task(thread);
	summary_drop_closed(thread);
	thread_release(thread);
}

void openmp_task_end(uint32_t body, enum openmp_task_kind kind)
{
	if (kind == OPENMP_TASK_MAY_MOVE || !summary_end())
		end_shown(body, kind);
}
