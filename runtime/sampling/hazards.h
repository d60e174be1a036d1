/* hazards.h: the code in which a signal handler must not do certain things. */
#ifndef RUNTIME_SAMPLING_HAZARDS_H
#define RUNTIME_SAMPLING_HAZARDS_H

#include <stdbool.h>
#include <stdint.h>

enum hazard {
	HAZARD_UNWINDING =
		1 << 0, /* a throw rewrites the stack; before glibc 2.35, unwinding takes the loader's lock */
	HAZARD_ALLOCATING = 1 << 1, /* the code may hold a lock that malloc or PAPI wants */
};

/* Looks at the libraries that are loaded now. */
void hazards_find(void);

bool hazards_lie_at(uintptr_t address, enum hazard hazard);

#endif
