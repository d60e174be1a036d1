#include "runtime/core/system/duration.h"

#include "runtime/core/process/state.h"
#include "runtime/core/system/clock.h"

uint64_t duration_ticks(uint64_t ns)
{
	struct spool_instant now = clock_instant(), start = state.identity.start;
	uint64_t past_ticks = now.ticks - start.ticks, past_ns = now.ns - start.ns;
	for (; (past_ticks | past_ns) > UINT32_MAX; past_ns /= 2)
		past_ticks /= 2;
	return past_ns ? ns / past_ns * past_ticks + ns % past_ns * past_ticks / past_ns : ns;
}
