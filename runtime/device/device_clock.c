#include "runtime/device/device_clock.h"

#include "runtime/core/clock.h"

/* The host's rate gets better as the run goes on, but costs as much as a launch to read. */
enum { RATE_LASTS_TICKS = 1 << 24 };

void device_clock_observe(struct device_clock *clock, uint64_t ns, uint64_t earliest, uint64_t latest)
{
	uint64_t guess = clock->rate_ticks ? device_clock_ticks(clock, ns) : 0;
	uint64_t ticks = guess < earliest ? earliest : guess > latest ? latest : guess;
	bool stale = !clock->rate_ticks || latest > clock->rate_ticks + RATE_LASTS_TICKS;
	if (stale) {
		clock->ticks_per_ns = clock_ticks_per_ns();
		clock->rate_ticks = latest;
	}
	if (stale || ticks != guess) {
		clock->ns = ns;
		clock->ticks = ticks;
	}
}

uint64_t device_clock_ticks(const struct device_clock *clock, uint64_t ns)
{
	double distance = (double)(int64_t)(ns - clock->ns) * clock->ticks_per_ns;
	if (distance >= 0)
		return clock->ticks + (uint64_t)(distance < 0x1p62 ? distance : 0x1p62);
	return -distance < (double)clock->ticks ? clock->ticks - (uint64_t)-distance : 0;
}
