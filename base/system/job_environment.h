/* job_environment.h: what mpirun or srun tells a process in its environment, which is all it knows before MPI_Init. */
#ifndef BASE_SYSTEM_JOB_ENVIRONMENT_H
#define BASE_SYSTEM_JOB_ENVIRONMENT_H

#include <stdint.h>

/* All zeros without a launcher. */
struct job_environment {
	uint64_t job;
	uint32_t rank, ranks, node_ranks;
};

struct job_environment job_environment_read(void);

#endif
