/* pages.h: memory straight from the kernel, for code that may run within a signal handler or within malloc. */
#ifndef RUNTIME_CORE_SYSTEM_PAGES_H
#define RUNTIME_CORE_SYSTEM_PAGES_H

#include "base/allocator.h"
#include "runtime/core/api.h"

/* Like realloc, but new bytes are zero if the memory only ever grows. A size of 0 frees. Keeps errno. */
void *pages_resize(void *memory, size_t bytes) CORE_API(pages_resize);

extern const struct allocator pages_allocator CORE_API(pages_allocator);

/* Zeroed memory that is never freed, from pages that small requests share; NULL if there is none. Needs the lock. */
void *pages_take(size_t bytes) CORE_API(pages_take);

#endif
