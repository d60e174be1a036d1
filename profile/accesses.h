/* accesses.h: sums one row's sampled addresses, by the object that held each and the code that used it. */
#ifndef PROFILE_ACCESSES_H
#define PROFILE_ACCESSES_H

#include "base/map.h"
#include "events/types.h"

struct access_figures {
	uint64_t faults, loads, stores;
	uint64_t load_cycles;
	uint64_t memory_loads, remote_loads; /* those that no cache served; those that another socket served */
};

/* The values of TYPE_MEMORY_OBJECT, TYPE_MEMORY_OBJECT_CALLER and TYPE_ACCESSING_CODE; 0 for one that the samples lack. */
struct access_sums {
	struct map_key key;
	int64_t object, caller, code;
	struct access_figures figures;
};

struct row_accesses {
	struct map sums;
	/* The sample whose events are still coming. Bit n of `types` and `values[n]` are for TYPE_ADDRESS_SAMPLES + n. */
	uint64_t time;
	uint32_t types;
	int64_t values[TYPE_ADDRESS_SAMPLES_COUNT];
	bool were_lost;
};

struct row_accesses accesses_empty(const struct allocator *allocator);

/* Takes the events of TYPE_ADDRESS_SAMPLES. Within a sample they may come in any order. */
void accesses_take(struct row_accesses *accesses, uint64_t time, uint32_t type, int64_t value);

/* Call after the last event. */
void accesses_end(struct row_accesses *accesses);

#endif
