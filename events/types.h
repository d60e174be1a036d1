/* types.h: the meaning of event types, for those who read a trace. Extrae's traces have types that ours do not. */
#ifndef EVENTS_TYPES_H
#define EVENTS_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "events/paraver.h"

/* A row of types.def. */
struct known_type {
	uint32_t number;
	const char *label, *zero_label;
	uint32_t line_type;
};

/* Never NULL: a type that is not in the table gets a row of zeros. */
const struct known_type *known_type(uint32_t number);

/* From a function's type to the type of its source line. */
enum { LINE_TYPE_OFFSET = TYPE_USER_FUNCTION_LINE - TYPE_USER_FUNCTION };

/* Types that are numbered from a base, and so are not in types.def. */
enum {
	KNOWN_INSTRUCTIONS = 42000050,
	KNOWN_CYCLES = 42000059,
};

/* Extrae's types for HIP. */
enum {
	KNOWN_HIP_CALL = 63500000,
	KNOWN_HIP_TRANSFER = 63500001,
	KNOWN_HIP_SIZE = 63500004,
	KNOWN_HIP_KERNEL = 63500006,
};

static inline bool type_is_burst_statistic(uint32_t type)
{
	return type / 1000 == 54000;
}

/* Whether a value enters something, and 0 returns to what was entered before. */
static inline bool type_is_stacked(uint32_t type)
{
	switch (type) {
	case TYPE_USER_FUNCTION:
	case TYPE_OMP_PARALLEL:
	case TYPE_OMP_WORKSHARING:
	case TYPE_OMP_BARRIER:
	case TYPE_OMP_FUNCTION:
	case TYPE_OMP_TASKWAIT:
		return true;
	default:
		return false;
	}
}

/* The line types and OpenMP's tasks nest too, though a trace in which they do not balance breaks no rule. */
static inline bool type_nests(uint32_t type)
{
	return type_is_stacked(type) || type == TYPE_USER_FUNCTION_LINE || type == TYPE_OMP_FUNCTION_LINE ||
	       type == TYPE_OMP_TASK || type == TYPE_OMP_TASK_LINE;
}

/* Code of the program's own: a function or user region, a parallel region, a task. */
static inline bool type_is_region(uint32_t type)
{
	return type == TYPE_USER_FUNCTION || type == TYPE_OMP_FUNCTION || type == TYPE_OMP_TASK;
}

/* On a device's row: a kernel or a transfer. */
static inline bool type_is_device_work(uint32_t type)
{
	return type == TYPE_CUDA_KERNEL || type == TYPE_CUDA_TRANSFER || type == TYPE_OPENCL_KERNEL ||
	       type == TYPE_OPENCL_COMMAND || type == KNOWN_HIP_KERNEL || type == KNOWN_HIP_TRANSFER;
}

#endif
