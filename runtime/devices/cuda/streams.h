/* streams.h: puts the work that CUPTI reports on the rows of its streams. One thread at a time makes these calls, and
 * has acquired its own row or has none. */
#ifndef RUNTIME_DEVICES_CUDA_STREAMS_H
#define RUNTIME_DEVICES_CUDA_STREAMS_H

#include <stdbool.h>
#include <stdint.h>

/* Streams beyond this many share the rows of their device's stream 0. */
enum { MOST_STREAMS = 256 };

enum cuda_work_kind { WORK_KERNEL, WORK_COPY, WORK_MEMSET };

struct cuda_work {
	enum cuda_work_kind kind;
	uint32_t device, stream, correlation;
	uint64_t start, end; /* on CUPTI's clock; 0 if it has none */
	/* A kernel's */
	const char *name; /* mangled */
	int64_t blocks, threads;
	/* A copy's or a memset's */
	uint64_t bytes;
	bool asynchronous;
	const char *direction; /* or NULL */
};

/* Call it before any work can be launched. */
void streams_start(void);

/* Gives a device of the process its number on the node, from 1. Any thread may call it. */
void streams_place_device(uint32_t device, uint32_t place);

/* CUPTI's clock read `ns` between these ticks. Call it before each batch of work. */
void streams_set_clock(uint64_t ns, uint64_t before, uint64_t after);

void streams_add(const struct cuda_work *work);
void streams_count_dropped(uint64_t records);

/* Writes the work that started by `ticks`; later work waits for any that should come before it. */
void streams_write(uint64_t ticks);

/* Writes the rest, and reports what is missing. */
void streams_finish(void);

#endif
