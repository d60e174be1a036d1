/* callbacks.h: OMPT's events, as steps of the model. */
#ifndef RUNTIME_OPENMP_OMPT_CALLBACKS_H
#define RUNTIME_OPENMP_OMPT_CALLBACKS_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/openmp/ompt/interface.h"

/* Ours by event, and the other tool's, which ours call. */
extern ompt_function *const ompt_callbacks[OMPT_EVENTS] __attribute__((visibility("hidden")));
extern ompt_function *ompt_others[OMPT_EVENTS] __attribute__((visibility("hidden")));

/* Set before the first callback. */
extern struct ompt_library {
	uintptr_t start, bytes; /* of its code */
	ompt_get_task_info *get_task_info;
	bool is_shared; /* with another tool, which owns the words of regions and tasks */
} ompt_library __attribute__((visibility("hidden")));

#endif
