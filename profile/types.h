/* types.h: the meaning of event types, for those who read a trace. Extrae's traces have types that ours do not. */
#ifndef PROFILE_TYPES_H
#define PROFILE_TYPES_H

#include <stdbool.h>
#include <stdint.h>

#include "paraver-writer/paraver.h"

/* From a function's type to the type of its source line. */
enum { LINE_TYPE_OFFSET = TYPE_USER_FUNCTION_LINE - TYPE_USER_FUNCTION };

static inline bool type_is_mpi_call(uint32_t type)
{
	return type - TYPE_MPI_POINT_TO_POINT <= TYPE_MPI_IO - TYPE_MPI_POINT_TO_POINT;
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

#endif
