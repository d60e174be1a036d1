/* api.h: calls of CUDA's runtime and driver, on the thread that makes them. Only the outermost gets a frame. */
#ifndef RUNTIME_DEVICES_CUDA_API_H
#define RUNTIME_DEVICES_CUDA_API_H

#include <stdbool.h>
#include <stdint.h>

struct api_call {
	bool of_driver;
	uint32_t number; /* CUPTI's, within the runtime or the driver */
	const char *name;
	uint32_t correlation;
};

enum api_trait {
	API_LAUNCHES = 1, /* work on a stream may carry its correlation */
	API_WAITS = 2,    /* work may have finished when it returns */
	API_DESTROYS = 4, /* it may take a context, and its records, away */
};

/* The bits of `enum api_trait` for a call. */
unsigned api_traits(const struct api_call *call);

/* Returns what api_leave needs. */
uint64_t api_enter(const struct api_call *call);
void api_leave(uint64_t token);

#endif
