/* hazards.h: the code in which a signal handler must not do certain things. */
#ifndef RUNTIME_SAMPLING_HAZARDS_H
#define RUNTIME_SAMPLING_HAZARDS_H

#include <stdbool.h>
#include <stdint.h>

enum hazard {
	HAZARD_ALLOCATING = 1 << 0, /* the code may hold a lock that malloc or PAPI wants */
	HAZARD_LOADER = 1 << 1, /* it may be half way into the loader's lock, which code_id takes with an old glibc */
};

/* Looks at the libraries that are loaded now. */
void hazards_find(void);

bool hazards_lie_at(uintptr_t address, enum hazard hazard);

#endif
