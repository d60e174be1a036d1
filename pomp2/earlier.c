/* earlier.c: hooks that only shared libraries of earlier releases call. What they reported is now seen in the OpenMP
 * library's own calls, so each declines. */
#include "pomp2/hook.h"
#include "runtime/openmp/model/team.h"

static int64_t decline(void)
{
	return 0;
}

#define DECLINES(name) PUBLIC int64_t tracecc_##name(void) __attribute__((alias("decline")))

DECLINES(closing_barrier_enter);
DECLINES(closing_barrier_exit);
DECLINES(taskloop_claim);
DECLINES(taskloop_task_begin);
DECLINES(taskloop_task_end);
DECLINES(whole_claim);
DECLINES(whole_release);
DECLINES(whole_member_begin);
DECLINES(whole_member_end);
DECLINES(whole_region);
DECLINES(whole_team_begin);
DECLINES(whole_team_end);
DECLINES(whole_end);
DECLINES(whole_end_);

/* It follows a fork that had no hooks within. The join closes the frame. */
HOOK(tracecc_whole_begin, tracecc_whole_begin_,
     openmp_team_begin_primary(0, region_load(handle).inner &SPOOL_MAX_ARGUMENT, 0));
