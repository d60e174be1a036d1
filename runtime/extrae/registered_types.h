/* registered_types.h: the event types that a program has declared to be stacked, or to be code locations. */
#ifndef RUNTIME_EXTRAE_REGISTERED_TYPES_H
#define RUNTIME_EXTRAE_REGISTERED_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

/* The two types of a code location share one. */
struct registered_type {
	uint32_t type;
	uint32_t line_type; /* 0 unless it is a code location; `type` is then its function's */
	bool is_stacked;
};

extern _Atomic bool types_are_registered;

/* What is known of a type, registered or not. */
struct registered_type registered_type_of(uint32_t type);

#endif
