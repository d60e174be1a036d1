/* device_clock.h: converts a device's nanoseconds to the host's ticks. Each observation says that a reading of the
 * device's clock lay between two of the host's. The offset moves just enough to agree, and so follows drift. */
#ifndef RUNTIME_DEVICES_COMMON_DEVICE_CLOCK_H
#define RUNTIME_DEVICES_COMMON_DEVICE_CLOCK_H

#include <stdint.h>

/* Starts as zeros. */
struct device_clock {
	uint64_t ns, ticks;  /* one instant on both clocks */
	uint64_t rate;       /* ticks in 2^32 ns */
	uint64_t rate_ticks; /* when the rate was taken */
};

/* The device read `ns` no sooner than `earliest` and no later than `latest`. The first call needs both bounds, and
 * later ones may give 0 for the first. */
void device_clock_observe(struct device_clock *clock, uint64_t ns, uint64_t earliest, uint64_t latest);

uint64_t device_clock_ticks(const struct device_clock *clock, uint64_t ns);

#endif
