/* job_environment.h: what mpirun or srun tells a process, which is all it knows before MPI_Init. */
#ifndef BASE_JOB_ENVIRONMENT_H
#define BASE_JOB_ENVIRONMENT_H

#include <stdint.h>

/* All zeros without a launcher. */
struct launch {
	uint64_t job;
	uint32_t rank, ranks, node_ranks;
};

struct launch launcher_read(void);

#endif
