/* parallel.c: parallel regions. POMP2's task handle carries the model's team, and a region holds the IDs of its fork
 * and of its body. */
#include "pomp2/hook.h"
#include "runtime/openmp/team.h"

/* These have the same form in every OpenMP library. */
int omp_get_level(void), omp_get_max_threads(void), omp_get_num_threads(void), omp_get_thread_num(void);

/* A bit above the body's ID: the region has no closing barrier of OPARI2's. */
enum { WAITS_FOR_JOIN = 1 << 30 };

PUBLIC int POMP2_Lib_get_max_threads(void)
{
	return omp_get_max_threads();
}
ALIAS(pomp2_lib_get_max_threads_, POMP2_Lib_get_max_threads);

static struct region_ids define(const struct region_description *description, const struct openmp_location *where)
{
	enum openmp_construct fork = OPENMP_PARALLEL;
	if (strcmp(description->type, "parallelfor") == 0 || strcmp(description->type, "paralleldo") == 0)
		fork = OPENMP_PARALLEL_LOOP;
	else if (strcmp(description->type, "parallelsections") == 0)
		fork = OPENMP_PARALLEL_SECTIONS;
	return (struct region_ids){openmp_construct_id(fork),
	                           openmp_construct_define("parallel", TYPE_OMP_FUNCTION, where)};
}

/* Returns the ID of the body. With a team, the members that end the body will wait for the join. */
HOT_INLINE uint32_t prepare_body(void **handle, int64_t team)
{
	struct region_ids region = region_load(handle);
	if (team && !(region.inner & WAITS_FOR_JOIN))
		region_store(handle, (struct region_ids){region.outer, region.inner | WAITS_FOR_JOIN});
	return region.inner & SPOOL_MAX_ARGUMENT;
}

HOT_INLINE void begin_member(void **handle, int64_t team)
{
	uint32_t body = prepare_body(handle, team), number = (uint32_t)omp_get_thread_num();
	if (number)
		openmp_team_begin_worker(team, body, number, omp_get_level() == 1);
	else
		openmp_team_begin_primary(team, body, team ? (uint32_t)omp_get_num_threads() : 0);
}

static void end_member(void **handle)
{
	uint32_t inner = region_load(handle).inner;
	openmp_team_end_member(inner & SPOOL_MAX_ARGUMENT, inner & WAITS_FOR_JOIN);
}

HOOK_WITH_PARAMETERS(POMP2_Parallel_fork, pomp2_parallel_fork_,
                     openmp_team_fork(hook_region(handle, text, length, define).outer, task), HANDLE,
                     IGNORED(condition), IGNORED(threads), int64_t *task);
HOOK(POMP2_Parallel_begin, pomp2_parallel_begin_, begin_member(handle, 0));
HOOK_TAKING_TASK(tracecc_parallel_begin, tracecc_parallel_begin_, begin_member(handle, task));
HOOK(POMP2_Parallel_end, pomp2_parallel_end_, end_member(handle));
HOOK_TAKING_TASK(POMP2_Parallel_join, pomp2_parallel_join_, openmp_team_join(task));

/* A combined construct that the wrappers left whole; whole/ sees its team start. The primary thread is shown at work
 * from the construct's start, since the OpenMP library may start no team. `distribute` may start many. */
enum whole_phase { NOT_WHOLE, BEFORE_TEAM, IN_TEAM, AFTER_TEAM };

static void begin_whole(void **handle, int64_t team)
{
	if (!team)
		return;
	*openmp_team_data(team) = (struct openmp_team_data){handle, BEFORE_TEAM};
	openmp_team_begin_primary(team, prepare_body(handle, team), 0);
}
HOOK_TAKING_TASK(tracecc_whole_begin, tracecc_whole_begin_, begin_whole(handle, task));

static void end_whole(int64_t team)
{
	if (team && openmp_team_data(team)->phase == BEFORE_TEAM)
		end_member(openmp_team_data(team)->region);
}
HOOK_TAKING_TASK(tracecc_whole_end, tracecc_whole_end_, end_whole(task));

/* Returns the calling thread's innermost team if that belongs to a whole construct and is not running, or else 0. */
static int64_t find_unclaimed(void)
{
	int64_t team = openmp_team_innermost();
	int phase = team ? openmp_team_data(team)->phase : NOT_WHOLE;
	return phase == BEFORE_TEAM || phase == AFTER_TEAM ? team : 0;
}

PUBLIC int64_t tracecc_whole_claim(void)
{
	int64_t team = find_unclaimed();
	if (!team)
		return 0;
	struct openmp_team_data *whole = openmp_team_data(team);
	if (whole->phase == AFTER_TEAM)
		begin_whole(whole->region, team);
	whole->phase = IN_TEAM;
	return team;
}

PUBLIC void tracecc_whole_release(int64_t team)
{
	if (!team)
		return;
	openmp_team_end_waits(team);
	openmp_team_data(team)->phase = AFTER_TEAM;
}

PUBLIC void tracecc_whole_member_begin(int64_t team)
{
	void **handle = openmp_team_data(team)->region;
	if (omp_get_thread_num())
		begin_member(handle, team);
	else
		openmp_team_set_size(team, (uint32_t)omp_get_num_threads());
	/* The end of the body closes these frames too. */
	uint32_t fork = region_load(handle).outer;
	if (fork == openmp_constructs[OPENMP_PARALLEL_LOOP].id)
		openmp_construct_step(OPENMP_LOOP, true);
	else if (fork == openmp_constructs[OPENMP_PARALLEL_SECTIONS].id)
		openmp_construct_step(OPENMP_SECTIONS, true);
}

PUBLIC void tracecc_whole_member_end(int64_t team)
{
	end_member(openmp_team_data(team)->region);
}

PUBLIC void **tracecc_whole_region(void)
{
	int64_t team = find_unclaimed();
	return team ? openmp_team_data(team)->region : NULL;
}

PUBLIC int64_t tracecc_whole_team_begin(void **handle)
{
	int64_t team;
	openmp_team_fork(region_load(handle).outer, &team);
	begin_whole(handle, team);
	return team;
}

PUBLIC void tracecc_whole_team_end(int64_t team)
{
	end_whole(team);
	openmp_team_join(team);
}
