/* launch_cache.h: who made the recent launches, until their work is reported. It has a fixed size, and any thread may use it. */
#ifndef RUNTIME_DEVICES_CUDA_LAUNCH_CACHE_H
#define RUNTIME_DEVICES_CUDA_LAUNCH_CACHE_H

#include "runtime/devices/common/device_queue.h"

struct launch_record {
	struct device_launch origin;
	bool paused; /* its work is left out */
};

/* The first call with a correlation counts: the runtime's, which shares it with the driver's calls within it. */
void launch_cache_add(uint32_t correlation, const struct launch_record *launch);

/* All zeros if it is not known. It stays, since a graph's launch starts many pieces of work. */
struct launch_record launch_cache_find(uint32_t correlation);

#endif
