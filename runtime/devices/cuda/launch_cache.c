#include "runtime/devices/cuda/launch_cache.h"

#include <pthread.h>

/* Room for many times the launches that a driver queues and CUPTI buffers. The oldest of a set is evicted. */
enum { SET_BITS = 13, WAYS = 8 };

static struct cached_launch {
	uint32_t correlation;
	struct launch_record launch;
} sets[1 << SET_BITS][WAYS];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* The entry of a correlation, or else the one that it would replace. */
static struct cached_launch *place_of(uint32_t correlation)
{
	struct cached_launch *set = sets[correlation * 0x9e3779b1U >> (32 - SET_BITS)], *oldest = set;
	for (struct cached_launch *entry = set; entry < set + WAYS; entry++) {
		if (entry->correlation == correlation)
			return entry;
		oldest = entry->launch.origin.ticks < oldest->launch.origin.ticks ? entry : oldest;
	}
	return oldest;
}

void launch_cache_add(uint32_t correlation, const struct launch_record *launch)
{
	pthread_mutex_lock(&mutex);
	struct cached_launch *entry = place_of(correlation);
	if (entry->correlation != correlation)
		*entry = (struct cached_launch){correlation, *launch};
	pthread_mutex_unlock(&mutex);
}

struct launch_record launch_cache_find(uint32_t correlation)
{
	pthread_mutex_lock(&mutex);
	const struct cached_launch *entry = place_of(correlation);
	struct launch_record launch = entry->correlation == correlation ? entry->launch : (struct launch_record){0};
	pthread_mutex_unlock(&mutex);
	return launch;
}
