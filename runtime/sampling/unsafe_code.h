/* unsafe_code.h: the code in which a signal handler must not do certain things. */
#ifndef RUNTIME_SAMPLING_UNSAFE_CODE_H
#define RUNTIME_SAMPLING_UNSAFE_CODE_H

#include <stdbool.h>
#include <stdint.h>

enum unsafe_call {
	UNSAFE_MALLOC = 1 << 0, /* the code may hold a lock that malloc or PAPI wants */
	UNSAFE_LOADER = 1 << 1, /* it may be half way into the loader's lock, which code_id takes with an old glibc */
};

/* Looks at the libraries that are loaded now. */
void unsafe_code_find(void);

bool unsafe_code_contains(uintptr_t address, enum unsafe_call call);

#endif
