/* shown_type.h: the number under which the trace shows one of the program's event types. */
#ifndef RUNTIME_API_SHOWN_TYPE_H
#define RUNTIME_API_SHOWN_TYPE_H

#include "events/types.h"
#include "runtime/core/api.h"

enum { MOST_ON_A_LINE = 128 }; /* values after one mark */

uint32_t api_move_type(uint32_t type) RELEASE_API(api, move_type);

/* A type that would clash with the tracer's own is moved, with a message. Needs an acquired thread. */
HOT_INLINE uint32_t api_shown_type(uint32_t type)
{
	return LIKELY(type - 1 < FIRST_OWN_TYPE - 1) ? type : api_move_type(type);
}

#endif
