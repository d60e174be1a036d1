/* allocator.h: where a container gets its memory. Wherever an allocator is asked for, NULL means malloc. */
#ifndef BASE_ALLOCATOR_H
#define BASE_ALLOCATOR_H

#include <stdlib.h>
#include <string.h>

struct allocator {
	/* Like realloc, and a size of 0 frees. Without memory it returns NULL, or does not return. */
	void *(*resize)(void *context, void *memory, size_t bytes);
	void *context;
};

static inline void *allocator_resize(const struct allocator *allocator, void *memory, size_t bytes)
{
	if (allocator)
		return allocator->resize(allocator->context, memory, bytes);
	if (bytes)
		return realloc(memory, bytes);
	free(memory);
	return NULL;
}

static inline void allocator_free(const struct allocator *allocator, void *memory)
{
	allocator_resize(allocator, memory, 0);
}

/* NULL if `bytes` is 0 or there is no memory. */
static inline void *allocator_copy(const struct allocator *allocator, const void *memory, size_t bytes)
{
	void *copy = bytes ? allocator_resize(allocator, NULL, bytes) : NULL;
	return copy ? memcpy(copy, memory, bytes) : NULL;
}

#endif
