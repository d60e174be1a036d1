/* region.h: the handle of a region or a function in rewritten source, as POMP2 has it. The handle holds the IDs of up
 * to two definitions, which are made at the region's first call. */
#ifndef RUNTIME_CORE_CODE_REGION_H
#define RUNTIME_CORE_CODE_REGION_H

#include "runtime/core/code/description.h"
#include "runtime/core/record/thread.h"

_Static_assert(sizeof(void *) == 8, "a handle is 64 bits, as in Fortran");

/* The length to pass with a C string. */
#define C_STRING SIZE_MAX

struct region_ids {
	uint32_t outer, inner; /* `outer` is 0 until the region is known */
};

HOT_INLINE struct region_ids region_load(void *const *handle)
{
	uintptr_t bits = (uintptr_t)__atomic_load_n(handle, __ATOMIC_ACQUIRE);
	return (struct region_ids){(uint32_t)bits, (uint32_t)(bits >> 32)};
}

/* Threads that race to do this store the same value. */
static inline struct region_ids region_store(void **handle, struct region_ids region)
{
	__atomic_store_n(handle, (void *)((uintptr_t)region.inner << 32 | region.outer), __ATOMIC_RELEASE);
	return region;
}

/* Parses a region's string. It warns of the first that is malformed. */
void region_describe(struct region_description *description, const char *text, size_t length) CORE_API(region_describe);

/* The definition of a user region or a function, from its string. */
uint32_t region_define_named(const char *text, size_t length) CORE_API(region_define_named);

#endif
