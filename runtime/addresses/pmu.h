/* pmu.h: describes an event of a performance monitoring unit (PMU) from what the kernel publishes about that unit. */
#ifndef RUNTIME_ADDRESSES_PMU_H
#define RUNTIME_ADDRESSES_PMU_H

#include <linux/perf_event.h>
#include <stdbool.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

/* Sets the type and adds to the configuration. `terms` are as perf takes them, such as "mem-loads,ldlat=30": names of the
 * unit's events, and values for its fields. False if the unit or one of the terms is unknown. */
bool pmu_describe(const char *folder, const char *unit, const char *terms, struct perf_event_attr *attributes);

#endif
