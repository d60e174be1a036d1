#include "runtime/counters/look_up.h"

#include <glob.h>
#include <stdio.h>

#include "runtime/common/kernel_event.h"
#include "runtime/counters/hooks.h"
#include "runtime/counters/papi.h"

/* Only the PMUs of such CPUs list their cores. */
static bool cpu_has_two_kinds_of_core(void)
{
	glob_t found = {0};
	bool has = glob("/sys/bus/event_source/devices/*/cpus", GLOB_NOSORT, NULL, &found) == 0 && found.gl_pathc > 1;
	globfree(&found);
	return has;
}

/* PAPI does not tell when a thread has left the cores on which its counters count. */
const char *counter_look_up(struct counter *counter)
{
	const struct kernel_event *event = kernel_event_named(counter->name);
	if (!event || (event->type != PERF_TYPE_SOFTWARE && !cpu_has_two_kinds_of_core())) {
		const char *failure = papi_look_up(counter);
		counter->may_miss_time = !failure && counter->component == 0 && cpu_has_two_kinds_of_core();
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
