/* records.h: decodes the samples in a ring buffer: the kernel's records, and the packets of Arm's Statistical Profiling
 * Extension (SPE). */
#ifndef RUNTIME_ADDRESSES_RECORDS_H
#define RUNTIME_ADDRESSES_RECORDS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "events/types.h"

/* The fields of the kernel's records. */
enum { RECORDS_SAMPLE_TYPE = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC };

struct address_sample {
	uint32_t type; /* TYPE_LOAD_ADDRESS or TYPE_STORE_ADDRESS; 0 for any other operation */
	uint64_t instruction, address, cycles;
	enum memory_level level;
	enum memory_outcome in_level, in_tlb;
};

/* The bytes from `next` to `end`, both taken modulo the size, which is a power of two. */
struct ring_reader {
	const uint8_t *bytes;
	uint64_t size, next, end;
};

/* Each reads up to the end of the next sample. False if there is no whole one. */
bool records_next(struct ring_reader *ring, struct address_sample *sample);
bool records_next_spe(struct ring_reader *ring, struct address_sample *sample);

#endif
