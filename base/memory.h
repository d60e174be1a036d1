/* memory.h: where profiles, rows and maps get their memory. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "base/allocator.h"

extern const struct allocator profile_allocator;

/* Like realloc; a size of 0 frees. The runtime, which must not call malloc, defines its own. */
void *profile_memory_resize(void *memory, size_t bytes);

/* NULL if `bytes` is 0 or there is no memory. */
void *profile_memory_copy(const void *memory, size_t bytes);

#endif
