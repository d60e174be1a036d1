/* parallel.c: parallel regions. No barrier is added: a thread that arrives waits in a frame which the join closes. */
#include <errno.h>
#include <sys/mman.h>

#include "pomp2/context.h"
#include "pomp2/include/tracecc/hooks.h"
#include "pomp2/openmp.h"

/* A team's handle is its address with a serial number in the low bits; it is also its members' ticket. */
enum { SERIAL_MASK = 4095, WAITS_FOR_JOIN = 1 << 30 /* in a region's inner number */ };

struct member {
	struct thread *thread;
	uint32_t depth;
};

/* Kept for the next region of its row. Only the pages that members touch take memory. */
struct team {
	struct team *inner;
	int64_t bookmark;
	uint32_t serial, size;
	bool is_open;
	enum { WHOLE_NONE, WHOLE_BEGUN, WHOLE_CLAIMED, WHOLE_RELEASED } whole;
	void **whole_region;
	_Alignas(128) struct member members[PARAVER_MAX_ROWS];
};

static struct team *teams_of_row[PARAVER_MAX_ROWS];

/* One more than the depth at which the thread last joined a team as a worker; 0 if it never did. */
static THREAD_LOCAL uint32_t worker_floor;

FRAME(parallel_loop, .type = TYPE_OMP_PARALLEL, .value = 1, .state = STATE_SCHEDULING, .label = "DO (open)");
FRAME(parallel_sections, .type = TYPE_OMP_PARALLEL, .value = 2, .state = STATE_SCHEDULING, .label = "SECTIONS (open)");
FRAME(parallel_region, .type = TYPE_OMP_PARALLEL, .value = 3, .state = STATE_SCHEDULING, .label = "REGION (open)");
FRAME(waiting, .state = STATE_SYNCHRONIZATION);

static __attribute__((noinline)) struct region_ids define(void **handle, const char *text, size_t length)
{
	struct region_description description;
	region_describe(&description, text, length);
	bool is_loop = strcmp(description.type, "parallelfor") == 0 || strcmp(description.type, "paralleldo") == 0;
	bool is_sections = strcmp(description.type, "parallelsections") == 0;
	return region_store(handle, (struct region_ids){definition_lazy_id(is_loop       ? &parallel_loop
	                                                                   : is_sections ? &parallel_sections
	                                                                                 : &parallel_region),
	                                                openmp_define_code(TYPE_OMP_FUNCTION, STATE_RUNNING, "parallel",
	                                                                   &description)});
}

static struct team *open_team(const struct thread *thread)
{
	struct team **link = &teams_of_row[thread->row];
	while (*link && (*link)->is_open)
		link = &(*link)->inner;
	if (!*link) {
		int error = errno;
		void *memory = mmap(NULL, sizeof **link, PROT_READ | PROT_WRITE,
		                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
		errno = error;
		if (memory == MAP_FAILED)
			return NULL;
		*link = memory;
	}
	(*link)->is_open = true;
	(*link)->size = 0;
	(*link)->whole = WHOLE_NONE;
	return *link;
}

static struct team *team_of(int64_t handle)
{
	return (struct team *)((uintptr_t)handle & ~(uintptr_t)SERIAL_MASK);
}

static void fork_team(void **handle, int64_t *team_handle, const char *text, size_t length)
{
	struct thread *thread = thread_acquire_for(RECORD_OPENMP);
	*team_handle = 0;
	if (!thread)
		return;
	struct region_ids region = region_load(handle);
	if (UNLIKELY(!region.outer))
		region = define(handle, text, length);
	struct team *team = open_team(thread);
	if (team) {
		team->bookmark = context_suspend(thread);
		*team_handle = (int64_t)((uintptr_t)team | (++team->serial & SERIAL_MASK));
		thread_enter(thread, region.outer, clock_ticks());
	}
	thread_release(thread);
}

PUBLIC void POMP2_Parallel_fork(void **handle, int condition, int threads, int64_t *team, const char *text)
{
	(void)condition, (void)threads;
	fork_team(handle, team, text, C_STRING);
}

PUBLIC void pomp2_parallel_fork_(void **handle, const void *condition, const void *threads, int64_t *team,
                                 const char *text, size_t length)
{
	(void)condition, (void)threads;
	fork_team(handle, team, text, length);
}

static void enlist(struct thread *thread, int64_t team_handle, uint32_t number, uint64_t ticks)
{
	/* Its last team's join may not have come yet, if that was another thread's. */
	if (worker_floor)
		thread_unwind(thread, worker_floor - 1, ticks);
	worker_floor = thread->depth + 1;
	thread_issue_ticket(thread, (uint64_t)team_handle);

	/* Teams rarely change, and a line that is only read does not travel between cores. */
	struct member *member = &team_of(team_handle)->members[number];
	if (member->thread != thread || member->depth != thread->depth)
		*member = (struct member){thread, thread->depth};
}

/* `team` is 0 for a region with OPARI2's closing barrier. `outside` says that the team has not started yet. */
HOT_INLINE void begin_member(void **handle, int64_t team, bool outside)
{
	struct region_ids region = region_load(handle);
	if (!recording_includes(RECORD_OPENMP) || !region.outer)
		return;
	uint32_t number = outside ? 0 : (uint32_t)omp_get_thread_num();
	uint32_t order = number && omp_get_level() == 1 ? number : ORDER_OTHER;
	struct thread *thread = thread_acquire_as(order);
	if (!thread)
		return;
	if (UNLIKELY(thread->slot.order == ORDER_OTHER))
		thread->slot.order = order;

	uint64_t ticks = clock_ticks();
	if (team && !(region.inner & WAITS_FOR_JOIN))
		region_store(handle, (struct region_ids){region.outer, region.inner | WAITS_FOR_JOIN});
	if (team && !number)
		team_of(team)->size = outside ? 0 : (uint32_t)omp_get_num_threads();
	else if (team && number < PARAVER_MAX_ROWS)
		enlist(thread, team, number, ticks);
	context_begin_task(thread, false, ticks);
	thread_enter(thread, region.inner & SPOOL_MAX_ARGUMENT, ticks);
	thread_release(thread);
}

static void begin(void **handle, int64_t team)
{
	begin_member(handle, team, false);
}
HOOK_TAKING_TASK(tracecc_parallel_begin, tracecc_parallel_begin_, begin);

static void begin_with_barrier(void **handle)
{
	begin(handle, 0);
}
HOOK(POMP2_Parallel_begin, pomp2_parallel_begin_, begin_with_barrier);

static void end(void **handle)
{
	struct region_ids region = region_load(handle);
	struct thread *thread = region.outer ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	if (thread_leave(thread, region.inner & SPOOL_MAX_ARGUMENT, ticks) && region.inner & WAITS_FOR_JOIN)
		thread_enter(thread, definition_lazy_id(&waiting), ticks);
	thread_release(thread);
}
HOOK(POMP2_Parallel_end, pomp2_parallel_end_, end);

HOT_INLINE void dismiss_workers(int64_t team_handle, uint64_t ticks)
{
	const struct team *team = team_of(team_handle);
	for (uint32_t number = 1; number < team->size && number < PARAVER_MAX_ROWS; number++)
		if (team->members[number].thread)
			thread_defer_unwind(team->members[number].thread, (uint64_t)team_handle,
			                    team->members[number].depth, ticks);
}

static void join(void **handle, int64_t team_handle)
{
	(void)handle;
	struct team *team = team_of(team_handle);
	struct thread *thread = team ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	dismiss_workers(team_handle, ticks);
	context_resume(thread, team->bookmark, ticks);
	team->is_open = false;
	thread_release(thread);
}
HOOK_TAKING_TASK(POMP2_Parallel_join, pomp2_parallel_join_, join);

/* A construct that was left whole. The thread that meets it is shown at work from the start, since the OpenMP library
 * is not always asked for a team. `distribute` may ask several times. */

static void begin_whole(void **handle, int64_t team)
{
	if (!team)
		return;
	team_of(team)->whole = WHOLE_BEGUN;
	team_of(team)->whole_region = handle;
	begin_member(handle, team, true);
}
HOOK_TAKING_TASK(tracecc_whole_begin, tracecc_whole_begin_, begin_whole);

static void end_whole(void **handle, int64_t team)
{
	if (team && team_of(team)->whole == WHOLE_BEGUN)
		end(handle);
}
HOOK_TAKING_TASK(tracecc_whole_end, tracecc_whole_end_, end_whole);

/* Returns the calling thread's innermost team, if that is a whole construct's and is not running. */
static struct team *find_unclaimed(void)
{
	struct thread *thread = thread_self ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return NULL;
	struct team *team = teams_of_row[thread->row];
	thread_release(thread);
	while (team && team->inner && team->inner->is_open)
		team = team->inner;
	return team && team->is_open && team->whole != WHOLE_NONE && team->whole != WHOLE_CLAIMED ? team : NULL;
}

PUBLIC int64_t tracecc_whole_claim(void)
{
	struct team *team = find_unclaimed();
	if (!team)
		return 0;
	int64_t handle = (int64_t)((uintptr_t)team | (team->serial & SERIAL_MASK));
	if (team->whole == WHOLE_RELEASED)
		begin_member(team->whole_region, handle, true);
	team->whole = WHOLE_CLAIMED;
	return handle;
}

PUBLIC void tracecc_whole_release(int64_t team)
{
	struct thread *thread = team ? thread_acquire_for(RECORD_OPENMP) : NULL;
	if (!thread)
		return;
	uint64_t ticks = clock_ticks();
	dismiss_workers(team, ticks);
	team_of(team)->size = 0;
	team_of(team)->whole = WHOLE_RELEASED;
	if (thread->depth && thread->frames[thread->depth - 1] == definition_lazy_id(&waiting))
		thread_leave(thread, definition_lazy_id(&waiting), ticks);
	thread_release(thread);
}

PUBLIC void tracecc_whole_member_begin(int64_t team)
{
	void **handle = team_of(team)->whole_region;
	if (omp_get_thread_num())
		begin(handle, team);
	else
		team_of(team)->size = (uint32_t)omp_get_num_threads();
	/* The region's end closes these. */
	uint32_t kind = region_load(handle).outer;
	if (kind == parallel_loop.id)
		POMP2_For_enter(handle, NULL);
	else if (kind == parallel_sections.id)
		POMP2_Sections_enter(handle, NULL);
}

PUBLIC void tracecc_whole_member_end(int64_t team)
{
	end(team_of(team)->whole_region);
}

PUBLIC void **tracecc_whole_region(void)
{
	const struct team *team = find_unclaimed();
	return team ? team->whole_region : NULL;
}

PUBLIC int64_t tracecc_whole_team_begin(void **handle)
{
	int64_t team = 0;
	fork_team(handle, &team, "", C_STRING);
	begin_whole(handle, team);
	return team;
}

PUBLIC void tracecc_whole_team_end(int64_t team)
{
	end_whole(team_of(team)->whole_region, team);
	join(team_of(team)->whole_region, team);
}
