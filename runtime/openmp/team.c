#include "runtime/openmp/team.h"

#include "runtime/core/system/pages.h"
#include "runtime/openmp/untied.h"

/* A team's handle has its address in bits 16-63, and a serial number below. It is also its workers' ticket. */
enum { SERIAL_BITS = 16 };

/* Kept for the next region that its row forks. Only the pages that workers touch take memory. */
struct openmp_team {
	struct openmp_team *inner; /* for a region nested in this one, on the same row */
	int64_t resume_point;
	uint32_t size;
	uint16_t serial;
	bool is_open;
	struct openmp_team_data data;
	char unshared_line[128]; /* keeps the fields above out of the cache lines that workers read */
	struct openmp_worker {
		struct thread *thread;
		uint32_t depth; /* of its row, outside the region */
	} workers[PARAVER_MAX_ROWS];
};

/* By row. Not ROW_DATA: a program with an earlier release's core, which has none, may dlopen this module. */
static struct openmp_team *outermost[PARAVER_MAX_ROWS];

/* One more than the depth at which the thread last began as a worker; 0 if it never did. */
static THREAD_LOCAL uint32_t worker_floor;

static struct openmp_team *team_of(int64_t handle)
{
	return (struct openmp_team *)((uintptr_t)handle >> SERIAL_BITS);
}

static int64_t handle_of(const struct openmp_team *team)
{
	return (int64_t)((uintptr_t)team << SERIAL_BITS | team->serial);
}

void openmp_team_fork(uint32_t fork, int64_t *handle)
{
	struct thread *thread = fork ? thread_acquire_for(RECORD_OPENMP) : NULL;
	*handle = 0;
	if (!thread)
		return;
	struct openmp_team **link = &outermost[thread->row];
	while (*link && (*link)->is_open)
		link = &(*link)->inner;
	struct openmp_team *team = *link;
	if (team || (team = *link = pages_resize(NULL, sizeof *team))) {
		team->is_open = true;
		team->size = 0;
		team->data.phase = 0;
		team->serial++;
		team->resume_point = untied_suspend(thread);
		*handle = handle_of(team);
		thread_enter(thread, fork, clock_ticks());
	}
	thread_release(thread);
}

HOT_INLINE void add_worker(struct thread *thread, int64_t team, uint32_t number, uint64_t ticks)
{
	/* The join of the thread's last team may not have come yet, if another thread forked that team. */
	if (worker_floor)
		thread_unwind(thread, worker_floor - 1, ticks);
	worker_floor = thread->depth + 1;
	thread_issue_ticket(thread, (uint64_t)team);

	/* Teams rarely change, and a cache line that is only read does not travel between cores. */
	struct openmp_worker *worker = &team_of(team)->workers[number];
	if (worker->thread != thread || worker->depth != thread->depth)
		*worker = (struct openmp_worker){thread, thread->depth};
}

HOT_INLINE void begin_member(int64_t team, uint32_t body, uint32_t number, uint32_t order)
{
	struct thread *thread = body && recording_includes(RECORD_OPENMP) ? thread_acquire_as(order) : NULL;
	if (!thread)
		return;
	if (UNLIKELY(thread->slot.order == ORDER_OTHER))
		thread->slot.order = order;
	uint64_t ticks = clock_ticks();
	if (team && number && number < PARAVER_MAX_ROWS)
		add_worker(thread, team, number, ticks);
	untied_begin_task(thread, false, ticks);
	thread_enter(thread, body, ticks);
	thread_release(thread);
}

void openmp_team_begin_primary(int64_t team, uint32_t body, uint32_t size)
{
	if (team)
		openmp_team_set_size(team, size);
	begin_member(team, body, 0, ORDER_OTHER);
}

void openmp_team_begin_worker(int64_t team, uint32_t body, uint32_t number, bool is_outermost)
{
	begin_member(team, body, number, is_outermost ? number : ORDER_OTHER);
}

void openmp_team_set_size(int64_t team, uint32_t size)
{
	team_of(team)->size = size;
}

void openmp_team_end_member(uint32_t body, bool waits_for_join)
{
	struct thread *thread = body ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	if (thread_leave(thread, body, ticks) && waits_for_join)
		thread_enter(thread, openmp_construct_id(OPENMP_WAIT), ticks);
	thread_release(thread);
}

HOT_INLINE void unwind_workers(int64_t handle, uint64_t ticks)
{
	const struct openmp_team *team = team_of(handle);
	for (uint32_t number = 1; number < team->size && number < PARAVER_MAX_ROWS; number++)
		if (team->workers[number].thread)
			thread_defer_unwind(team->workers[number].thread, (uint64_t)handle, team->workers[number].depth,
			                    ticks);
}

void openmp_team_join(int64_t team)
{
	struct thread *thread = team ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	unwind_workers(team, ticks);
	untied_resume(thread, team_of(team)->resume_point, ticks);
	team_of(team)->is_open = false;
	thread_release(thread);
}

void openmp_team_end_waits(int64_t team)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	unwind_workers(team, ticks);
	team_of(team)->size = 0;
	if (thread->frames[(ptrdiff_t)thread->depth - 1] == openmp_construct_id(OPENMP_WAIT))
		thread_pop(thread, ticks);
	thread_release(thread);
}

int64_t openmp_team_innermost(void)
{
	struct thread *thread = thread_self ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return 0;
	const struct openmp_team *team = outermost[thread->row];
	thread_release(thread);
	while (team && team->inner && team->inner->is_open)
		team = team->inner;
	return team && team->is_open ? handle_of(team) : 0;
}

struct openmp_team_data *openmp_team_data(int64_t team)
{
	return &team_of(team)->data;
}
