/* unsafe_code.h: the ranges of code that a signal handler cannot safely interrupt with certain calls. */
#ifndef RUNTIME_SAMPLING_UNSAFE_CODE_H
#define RUNTIME_SAMPLING_UNSAFE_CODE_H

#include <stdbool.h>
#include <stdint.h>

enum unsafe_call {
	UNSAFE_MALLOC = 1 << 0, /* the code may hold a lock that malloc or PAPI wants */
	UNSAFE_LOADER = 1 << 1, /* the code may be taking the loader's lock, which code_id needs with an old glibc */
};

/* Looks at the libraries that are loaded now. */
void unsafe_code_find(void);

bool unsafe_code_contains(uintptr_t address, enum unsafe_call call);

#endif
