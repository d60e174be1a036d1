#include "runtime/devices/common/device_clock.h"

#include <stdbool.h>

#include "runtime/core/system/clock.h"

/* The host's rate gets more precise as the run goes on, but reading it costs as much as a launch. */
enum { RATE_LASTS_TICKS = 1 << 24, RATE_BITS = 32 };

void device_clock_observe(struct device_clock *clock, uint64_t ns, uint64_t earliest, uint64_t latest)
{
	uint64_t guess = clock->rate_ticks ? device_clock_ticks(clock, ns) : 0;
	uint64_t ticks = guess < earliest ? earliest : guess > latest ? latest : guess;
	bool stale = !clock->rate_ticks || latest > clock->rate_ticks + RATE_LASTS_TICKS;
	if (stale) {
		clock->rate = clock_ticks_in(UINT64_C(1) << RATE_BITS);
		clock->rate_ticks = latest;
	}
	if (stale || ticks != guess) {
		clock->ns = ns;
		clock->ticks = ticks;
	}
}

uint64_t device_clock_ticks(const struct device_clock *clock, uint64_t ns)
{
	__int128 ticks = (__int128)clock->ticks + ((__int128)(int64_t)(ns - clock->ns) * clock->rate >> RATE_BITS);
	return ticks < 0 ? 0 : ticks < INT64_MAX ? (uint64_t)ticks : INT64_MAX;
}
