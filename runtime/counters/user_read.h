/* user_read.h: reads a hardware counter without a system call, through the page that the kernel maps for its event. */
#ifndef RUNTIME_COUNTERS_USER_READ_H
#define RUNTIME_COUNTERS_USER_READ_H

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

typedef const volatile struct perf_event_mmap_page event_page;

#if defined(__x86_64__)
enum { HAS_USER_READ = 1 };
HOT_INLINE uint64_t user_read_register(uint32_t index)
{
	return __builtin_ia32_rdpmc((int)index);
}
#else
enum { HAS_USER_READ = 0 };
HOT_INLINE uint64_t user_read_register(uint32_t index)
{
	return index;
}
#endif

/* `missed` gets the nanoseconds for which the thread ran and the event did not count. False if the kernel does not
 * allow the reading, or the event is not on this core. */
HOT_INLINE bool user_read(event_page *page, uint64_t (*read_register)(uint32_t index), long long *count,
                          long long *missed)
{
	uint32_t version;
	do {
		version = page->lock;
		atomic_signal_fence(memory_order_seq_cst);
		uint32_t index = page->index, unused_bits = 64U - page->pmc_width;
		if (!page->cap_user_rdpmc || !index)
			return false;
		*count = page->offset + ((int64_t)(read_register(index - 1) << unused_bits) >> unused_bits);
		*missed = (long long)(page->time_enabled - page->time_running);
		atomic_signal_fence(memory_order_seq_cst);
	} while (page->lock != version);
	return true;
}

#endif
