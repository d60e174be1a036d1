/* counter.h: a counter that the user named. */
#ifndef RUNTIME_COUNTERS_COUNTER_H
#define RUNTIME_COUNTERS_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

enum { COMPONENT_KERNEL = -1, COUNTER_NAME_BYTES = 256 };

struct counter {
	char name[COUNTER_NAME_BYTES], description[128];
	int preset;    /* the low bits of a preset's code, or -1 */
	int component; /* PAPI's, or COMPONENT_KERNEL */
	int papi_code;
	bool may_miss_time;               /* it counts on one of the CPU's two kinds of core, and cannot tell */
	const struct kernel_event *event; /* for COMPONENT_KERNEL */
	uint32_t type;                    /* in the trace, once it is in a set */
};

/* In this folder, a function that returns a text returns NULL, or why it failed. */

#endif
