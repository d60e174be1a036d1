/* origin.h: tells who made a call, from the library that holds its return address. */
#ifndef RUNTIME_PRELOAD_ORIGIN_H
#define RUNTIME_PRELOAD_ORIGIN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/core/api.h"

/* Follows the declaration of something that the preloaded sources use, which are libraries of their own. */
#define PRELOAD_API(name) RELEASE_API(preload, name)

enum call_origin { ORIGIN_PROGRAM, ORIGIN_OPENMP, ORIGIN_SYSTEM /* MPI, the tracer, an allocator and the like */ };

enum { ORIGIN_PAGE = 4096, ORIGIN_PAGES = 4096 };

/* A cache of pages of code. Each entry is a page's address, with its origin in the low bits. */
extern _Atomic uintptr_t origin_pages[ORIGIN_PAGES] PRELOAD_API(origin_pages);

enum call_origin origin_find(const void *caller) PRELOAD_API(origin_find);

/* Whether `caller` lies in the OpenMP library. For calls such as malloc, which are never a region's tail call. */
bool origin_lies_in_openmp(const void *caller) PRELOAD_API(origin_lies_in_openmp);

HOT_INLINE _Atomic uintptr_t *origin_place(uintptr_t page)
{
	return &origin_pages[page / ORIGIN_PAGE % ORIGIN_PAGES];
}

/* `caller` is a return address. No lock, no allocation, no change to errno. */
HOT_INLINE enum call_origin origin_of(const void *caller)
{
	uintptr_t page = (uintptr_t)caller & -(uintptr_t)ORIGIN_PAGE;
	if (LIKELY(atomic_load_explicit(origin_place(page), memory_order_relaxed) == (page | ORIGIN_PROGRAM)))
		return ORIGIN_PROGRAM;
	return origin_find(caller);
}

#endif
