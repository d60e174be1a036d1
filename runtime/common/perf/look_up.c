#include "runtime/common/perf/look_up.h"

#include <stdio.h>

#include "runtime/common/perf/kernel_event.h"
#include "runtime/common/perf/papi.h"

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
