#include "runtime/counters/look_up.h"

#include <stdio.h>

#include "runtime/common/kernel_event.h"
#include "runtime/counters/papi.h"
#include "runtime/counters/hooks.h"

const char *counter_look_up(struct counter *counter)
{
	const struct kernel_event *event = kernel_event_named(counter->name);
	if (!event || event->type != PERF_TYPE_SOFTWARE) {
		const char *failure = papi_look_up(counter);
		if (!failure || !event)
			return failure;
	}
	*counter = (struct counter){.preset = event->preset, .component = COMPONENT_KERNEL, .event = event};
	snprintf(counter->name, sizeof counter->name, "%s", event->name);
	snprintf(counter->description, sizeof counter->description, "%s", event->description);
	return NULL;
}

PUBLIC counter_describer counter_describe __asm__(COUNTER_DESCRIBER);

const char *counter_describe(const char *name, struct perf_event_attr *attributes, size_t size)
{
	struct counter counter = {0};
	snprintf(counter.name, sizeof counter.name, "%s", name);
	const char *failure = counter_look_up(&counter);
	if (failure || !counter.event)
		return failure ?: papi_encode(&counter, attributes, size);
	*attributes = kernel_event_attributes(counter.event);
	return NULL;
}
