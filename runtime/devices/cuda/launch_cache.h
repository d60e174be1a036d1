/* launch_cache.h: the row and time of recent launches, by CUPTI's correlation ID. Any thread may use it. */
#ifndef RUNTIME_DEVICES_CUDA_LAUNCH_CACHE_H
#define RUNTIME_DEVICES_CUDA_LAUNCH_CACHE_H

#include "runtime/devices/common/device_queue.h"

struct launch_record {
	struct device_launch origin;
	bool paused; /* its work is left out */
};

/* Keeps the first launch with this ID. That is the CUDA runtime's call, which shares the ID with its driver calls. */
void launch_cache_add(uint32_t correlation, const struct launch_record *launch);

/* All zeros if the launch is not known. The entry stays, since a graph's launch starts many pieces of work. */
struct launch_record launch_cache_find(uint32_t correlation);

#endif
