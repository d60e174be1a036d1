/* parallel.c: parallel regions. POMP2's task handle carries the model's team, and a region holds the IDs of its fork
 * and of its body. */
#include "pomp2/hook.h"
#include "runtime/openmp/model/team.h"

/* These have the same form in every OpenMP library. */
int omp_get_level(void), omp_get_max_threads(void), omp_get_num_threads(void), omp_get_thread_num(void);

/* A bit above the body's ID: the region has no closing barrier of OPARI2's. */
enum { WAITS_FOR_JOIN = 1 << 30 };

PUBLIC int POMP2_Lib_get_max_threads(void)
{
	return omp_get_max_threads();
}
ALIAS(pomp2_lib_get_max_threads_, POMP2_Lib_get_max_threads);

static struct region_ids define(const struct region_description *description, struct openmp_location where)
{
	enum openmp_construct fork = OPENMP_PARALLEL;
	if (strcmp(description->type, "parallelfor") == 0 || strcmp(description->type, "paralleldo") == 0)
		fork = OPENMP_PARALLEL_LOOP;
	else if (strcmp(description->type, "parallelsections") == 0)
		fork = OPENMP_PARALLEL_SECTIONS;
	return (struct region_ids){openmp_construct_id(fork), openmp_construct_define(OPENMP_BODY, where)};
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
                     *task = openmp_team_fork(hook_region(handle, text, length, define).outer), HANDLE,
                     IGNORED(condition), IGNORED(threads), int64_t *task);
HOOK(POMP2_Parallel_begin, pomp2_parallel_begin_, begin_member(handle, 0));
HOOK_TAKING_TASK(tracecc_parallel_begin, tracecc_parallel_begin_, begin_member(handle, task));
HOOK(POMP2_Parallel_end, pomp2_parallel_end_, end_member(handle));
HOOK_TAKING_TASK(POMP2_Parallel_join, pomp2_parallel_join_, openmp_team_join(task));

static void announce(struct region_ids region)
{
	openmp_announced.fork = region.outer;
	openmp_announced.body = region.inner;
}

HOOK_WITH_TEXT(tracecc_combined_enter, tracecc_combined_enter_, announce(hook_region(handle, text, length, define)));
HOOK(tracecc_combined_exit, tracecc_combined_exit_, announce((struct region_ids){0}));
