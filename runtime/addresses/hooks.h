/* hooks.h: what the malloc family tells of large blocks. `address_hooks` is NULL unless addresses are sampled. */
#ifndef RUNTIME_ADDRESSES_HOOKS_H
#define RUNTIME_ADDRESSES_HOOKS_H

#include <stddef.h>

#include "runtime/core/process/plugins.h"

struct address_hooks {
	/* The calling thread is about to allocate. False if the block is not to be followed. */
	bool (*allocating)(void);
	/* Follows a call of `allocating` that returned true. `block` may be NULL. */
	void (*allocated)(const void *block, size_t size);
	void (*releasing)(const void *block);
};

#endif
