/* hook.h: how POMP2's entry points are defined. Each hands its construct to the model in runtime/openmp. */
#ifndef POMP2_HOOK_H
#define POMP2_HOOK_H

#include "pomp2/include/tracecc/hooks.h"
#include "runtime/core/code/region.h"
#include "runtime/openmp/model/construct.h"

/* Each macro defines the C and the Fortran form of a hook. The last argument is the body. It sees the region's `handle`
 * and, as the macro's name says, the region's string as `text` and `length`, and POMP2's task handle as `task`. */

#define HANDLE __attribute__((unused)) void **handle
#define TEXT __attribute__((unused)) const char *text
#define LENGTH __attribute__((unused)) size_t length
/* An int in C and a pointer in Fortran: either takes one register. */
#define IGNORED(name) __attribute__((unused)) intptr_t name

#define HOOK(c_name, fortran_name, body) \
	PUBLIC void c_name(HANDLE)       \
	{                                \
		body;                    \
	}                                \
	ALIAS(fortran_name, c_name)

/* For a hook whose parameters end with the region's string. */
#define HOOK_WITH_PARAMETERS(c_name, fortran_name, body, ...) \
	PUBLIC void c_name(__VA_ARGS__, TEXT)                 \
	{                                                     \
		LENGTH = C_STRING;                            \
		body;                                         \
	}                                                     \
	PUBLIC void fortran_name(__VA_ARGS__, TEXT, LENGTH)   \
	{                                                     \
		body;                                         \
	}                                                     \
	_Static_assert(true, "takes a semicolon")

#define HOOK_WITH_TEXT(c_name, fortran_name, body) HOOK_WITH_PARAMETERS(c_name, fortran_name, body, HANDLE)
#define HOOK_GIVING_TASK(c_name, fortran_name, body) \
	HOOK_WITH_PARAMETERS(c_name, fortran_name, body, HANDLE, int64_t *task)

#define HOOK_TAKING_TASK(c_name, fortran_name, body)                  \
	PUBLIC void c_name(HANDLE, int64_t task)                      \
	{                                                             \
		body;                                                 \
	}                                                             \
	PUBLIC void fortran_name(HANDLE, const int64_t *task_address) \
	{                                                             \
		int64_t task = *task_address;                         \
		body;                                                 \
	}                                                             \
	_Static_assert(true, "takes a semicolon")

/* Returns what a region's handle is to hold. The thread is acquired. */
typedef struct region_ids hook_definer(const struct region_description *description, struct openmp_location where);

struct region_ids hook_define_region(void **handle, const char *text, size_t length, hook_definer *define);

/* Returns what the handle holds, and fills it at the region's first call. Zeros if that call cannot be recorded. */
HOT_INLINE struct region_ids hook_region(void **handle, const char *text, size_t length, hook_definer *define)
{
	struct region_ids region = region_load(handle);
	return LIKELY(region.outer) ? region : hook_define_region(handle, text, length, define);
}

/* The ID of a frame at a region's place in the source. */
HOT_INLINE uint32_t hook_place(struct region_ids region)
{
	return region.inner ? region.inner & SPOOL_MAX_ARGUMENT : region.outer;
}

#endif
