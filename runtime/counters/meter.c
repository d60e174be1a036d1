#include "runtime/counters/meter.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include "runtime/common/kernel_event.h"

/* The kernel's counters form a group, which one call reads. It is pinned, so it is never multiplexed. */
static const char *open_kernel_counters(struct meter *meter, const struct counter_set *set)
{
	for (size_t i = 0; i < set->count && set->counters[i].component == COMPONENT_KERNEL; i++) {
		struct perf_event_attr attributes = kernel_event_attributes(set->counters[i].event);
		attributes.read_format = METER_READ_FORMAT;
		attributes.disabled = attributes.pinned = i == 0;
		const char *failure = kernel_event_open(&attributes, 0, i ? meter->fds[0] : -1, &meter->fds[i]);
		if (failure)
			return failure;
		meter->fd_count++;
	}
	return NULL;
}

static void unmap_pages(struct meter *meter)
{
	while (meter->page_count)
		munmap((void *)meter->pages[--meter->page_count], sizeof(event_page));
}

/* The kernel's own counters, such as page faults, are in no register. */
static void map_pages(struct meter *meter, const struct counter_set *set)
{
	for (size_t i = 0; HAS_USER_READ && i < meter->fd_count && set->counters[i].event->type != PERF_TYPE_SOFTWARE;
	     i++) {
		void *page = mmap(NULL, sizeof(event_page), PROT_READ, MAP_SHARED, meter->fds[i], 0);
		if (page != MAP_FAILED)
			meter->pages[meter->page_count++] = page;
	}
	if (meter->page_count < meter->fd_count)
		unmap_pages(meter);
}

static const char *open_papi_counters(struct meter *meter, const struct counter_set *set, size_t *next)
{
	while (*next < set->count) {
		const struct counter *first = &set->counters[*next];
		size_t count = 1, added;
		while (*next + count < set->count && first[count].component == first->component)
			count++;
		meter->parts[meter->part_count].first = *next;
		const char *failure = papi_start(first, count, &meter->parts[meter->part_count].event_set, &added);
		*next += added;
		if (failure)
			return failure;
		meter->part_count++;
	}
	return NULL;
}

const char *meter_open(struct meter *meter, const struct counter_set *set, size_t *faulty)
{
	*meter = (struct meter){0};
	const char *failure = open_kernel_counters(meter, set);
	*faulty = meter->fd_count;
	if (failure || (failure = open_papi_counters(meter, set, faulty))) {
		meter_close(meter);
	} else if (meter->fd_count) {
		map_pages(meter, set);
		ioctl(meter->fds[0], PERF_EVENT_IOC_ENABLE, 0);
	}
	return failure;
}

void meter_close(struct meter *meter)
{
	int cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	unmap_pages(meter);
	while (meter->fd_count)
		kernel_event_close(meter->fds[--meter->fd_count]);
	while (meter->part_count)
		papi_stop(meter->parts[--meter->part_count].event_set);
	pthread_setcancelstate(cancellation, NULL);
}
