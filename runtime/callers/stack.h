/* stack.h: the calling thread's return addresses, from the tables that exceptions use. No frame pointers are needed. */
#ifndef RUNTIME_CALLERS_STACK_H
#define RUNTIME_CALLERS_STACK_H

#include <stddef.h>
#include <stdint.h>

/* Gives an address within each of up to `most` calls, outwards from the frame that goes on at `start`, which is left
 * out. Returns how many. After one call elsewhere, it is safe in a signal handler with glibc 2.35 or later. */
size_t stack_callers(uintptr_t start, uintptr_t *addresses, size_t most);

#endif
