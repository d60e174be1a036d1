/* unsafe_code.h: the code that may hold a lock that malloc, the loader or PAPI wants. A signal handler that interrupts it
 * must call none of them. */
#ifndef RUNTIME_SAMPLING_UNSAFE_CODE_H
#define RUNTIME_SAMPLING_UNSAFE_CODE_H

#include <stdbool.h>
#include <stdint.h>

/* Looks at the libraries that are loaded now. */
void unsafe_code_find(void);

bool unsafe_code_contains(uintptr_t address);

#endif
