#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

__attribute__((weak)) void *profile_memory_resize(void *memory, size_t bytes)
{
	if (bytes)
		return realloc(memory, bytes);
	free(memory);
	return NULL;
}

void *profile_memory_copy(const void *memory, size_t bytes)
{
	void *copy = profile_memory_resize(NULL, bytes);
	return copy ? memcpy(copy, memory, bytes) : NULL;
}

static void *resize(void *context, void *memory, size_t bytes)
{
	(void)context;
	return profile_memory_resize(memory, bytes);
}

const struct allocator profile_allocator = {resize, NULL};
