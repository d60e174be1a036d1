#include "runtime/openmp/model/team.h"

#include "runtime/core/system/pages.h"
#include "runtime/openmp/model/summary.h"
#include "runtime/openmp/model/untied.h"

/* A team's handle has its address in bits 16-63, and a serial number below. It is also its workers' ticket. */
enum { SERIAL_BITS = 16 };

/* Kept for the next region that its row forks. Only the pages that workers touch take memory. */
struct openmp_team {
	struct openmp_team *inner; /* for a region nested in this one, on the same row */
	int64_t resume_point;
	uint32_t size;
	uint16_t serial;
	bool is_open;
	struct openmp_announcement announced; /* before the fork; `distribute` may fork one region many times */
	/* The workers read the rest, so it is written only when it changes. */
	char unshared_line[128];
	uint32_t number; /* 0 for the main thread's outermost team */
	struct openmp_team_plan plan;
	struct openmp_worker {
		struct thread *thread;
		uint32_t depth; /* of its row, outside the region */
	} workers[PARAVER_MAX_ROWS];
};

/* By row. */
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

HOT_INLINE struct openmp_team *fork_team(struct thread *thread, uint32_t fork)
{
	static _Atomic uint32_t last_number;
	struct openmp_team **link = &outermost[thread->row];
	while (*link && (*link)->is_open)
		link = &(*link)->inner;
	struct openmp_team *team = *link;
	if (UNLIKELY(!team)) {
		if (!(team = *link = pages_resize(NULL, sizeof *team)))
			return NULL;
		team->number = link == outermost ? 0 : ++last_number;
	}
	team->is_open = true;
	team->size = 0;
	team->serial++;
	team->announced = openmp_announced;
	team->resume_point = untied_suspend(thread);
	thread_enter(thread, fork, clock_ticks());
	if (UNLIKELY(team->number))
		thread_value(thread, TYPE_OMP_TEAM, team->number);
	return team;
}

int64_t openmp_team_fork(uint32_t fork)
{
	openmp_is_hooked = true;
	struct thread *thread = fork ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return 0;
	struct openmp_team *team = fork_team(thread, fork);
	thread_release(thread);
	return team ? handle_of(team) : 0;
}

static struct openmp_team_plan make_plan(const struct thread *thread, enum openmp_construct kind, const void *address,
                                         uint32_t *fork)
{
	struct openmp_team_plan plan = {0};
	if (kind == OPENMP_QUIET_FORK) { /* each team of the league will fork the announced region */
		plan.body = openmp_construct_id(OPENMP_WORK);
		plan.announced = openmp_announced;
	} else if (openmp_announced.fork) {
		*fork = openmp_announced.fork;
		plan.body = openmp_announced.body;
	} else {
		plan.body = openmp_construct_at(thread, OPENMP_BODY, address);
	}
	if (*fork == openmp_constructs[OPENMP_PARALLEL_LOOP].id)
		plan.worksharing = openmp_construct_like(OPENMP_LOOP, plan.body);
	else if (*fork == openmp_constructs[OPENMP_PARALLEL_SECTIONS].id)
		plan.worksharing = openmp_construct_like(OPENMP_SECTIONS, plan.body);
	/* Device code that runs on the host shows its threads, but the target construct stands for their fork. */
	if (UNLIKELY(openmp_construct_is_open(thread, OPENMP_TARGET)))
		*fork = openmp_construct_id(OPENMP_QUIET_FORK);
	return plan;
}

int64_t openmp_team_fork_at(enum openmp_construct kind, const void *address, struct openmp_team_call call)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	if (!thread)
		return 0;
	struct openmp_team *team = NULL;
	if (!openmp_construct_is_open(thread, OPENMP_PARALLEL)) {
		uint32_t fork = openmp_construct_id(kind);
		struct openmp_team_plan plan = make_plan(thread, kind, address, &fork);
		const struct openmp_team_plan *old = (team = fork_team(thread, fork)) ? &team->plan : &plan;
		if (old->body != plan.body || old->worksharing != plan.worksharing ||
		    old->announced.body != plan.announced.body || old->announced.fork != plan.announced.fork ||
		    old->call.run != call.run || old->call.data != call.data || old->call.context != call.context) {
			plan.call = call;
			if (team)
				team->plan = plan;
		}
	}
	thread_release(thread);
	return team ? handle_of(team) : 0;
}

const struct openmp_team_plan *openmp_team_plan(int64_t team)
{
	return &team_of(team)->plan;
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

HOT_INLINE void begin_member(int64_t team, uint32_t body, uint32_t worksharing, uint32_t number, uint32_t order)
{
	openmp_is_hooked = false;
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
	if (team && UNLIKELY(team_of(team)->number))
		thread_value(thread, TYPE_OMP_TEAM, team_of(team)->number);
	if (worksharing) /* the end of the body closes it */
		thread_enter(thread, worksharing, ticks);
	thread_release(thread);
}

void openmp_team_begin_primary(int64_t team, uint32_t body, uint32_t size)
{
	if (team)
		team_of(team)->size = size;
	begin_member(team, body, 0, 0, ORDER_OTHER);
}

void openmp_team_begin_worker(int64_t team, uint32_t body, uint32_t number, bool is_outermost)
{
	begin_member(team, body, 0, number, is_outermost ? number : ORDER_OTHER);
}

void openmp_team_begin_planned(int64_t handle, uint32_t number, uint32_t size)
{
	struct openmp_team *team = team_of(handle);
	if (!number)
		team->size = size;
	openmp_announced = team->plan.announced;
	begin_member(handle, team->plan.body, team->plan.worksharing, number,
	             number && !team->number ? number : ORDER_OTHER);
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

HOT_INLINE void prefetch_for_writing(const void *address)
{
#if defined(__x86_64__) /* the compiler's own form needs an option there */
	__asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
	__builtin_prefetch(address, 1);
#endif
}

/* Fetches the workers' cache lines side by side. Otherwise each would come first for reading and then for writing. */
HOT_INLINE void prefetch_workers(const struct openmp_team *team)
{
	for (uint32_t number = 1; number < team->size && number < PARAVER_MAX_ROWS; number++) {
		const struct thread *worker = team->workers[number].thread;
		if (!worker)
			continue;
		prefetch_for_writing((const void *)&worker->ticket);
		prefetch_for_writing((const void *)&worker->attention);
		prefetch_for_writing((const void *)&worker->slot.unwind_ticks);
	}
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
	prefetch_workers(team_of(team));
	uint64_t ticks = clock_ticks();
	unwind_workers(team, ticks);
	untied_resume(thread, team_of(team)->resume_point, ticks);
	summary_drop_closed(thread);
	team_of(team)->is_open = false;
	openmp_announced = team_of(team)->announced;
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
