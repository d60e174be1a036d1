/* launcher.h: what mpirun or srun tells a process, which is all it knows before MPI_Init. */
#ifndef RUNTIME_CORE_LAUNCHER_H
#define RUNTIME_CORE_LAUNCHER_H

#include <stdint.h>

/* All zeros without a launcher. */
struct launch {
	uint64_t job;
	uint32_t rank, ranks, node_ranks;
};

struct launch launcher_read(void);

#endif
