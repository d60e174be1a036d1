#include "base/system/job_environment.h"

#include <stdlib.h>

#include "base/hash.h"

/* An mpirun inside a Slurm job inherits Slurm's variables, so Slurm comes last. */
static const struct {
	const char *rank, *ranks, *node_ranks, *job[2];
} launchers[] = {
	{"OMPI_COMM_WORLD_RANK",
         "OMPI_COMM_WORLD_SIZE",
         "OMPI_COMM_WORLD_LOCAL_SIZE",
         {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
	{"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", {"SLURM_JOB_ID", "PMI_JOBID"}},
	{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

static uint32_t number_in(const char *variable)
{
	const char *text = getenv(variable);
	return text ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

struct job_environment job_environment_read(void)
{
	for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
		struct job_environment launch = {0, number_in(launchers[i].rank), number_in(launchers[i].ranks),
		                                 number_in(launchers[i].node_ranks)};
		if (!getenv(launchers[i].rank) || launch.rank >= launch.ranks)
			continue;
		launch.job =
			hash_text(hash_text(launch.ranks, getenv(launchers[i].job[0])), getenv(launchers[i].job[1]));
		return launch;
	}
	return (struct job_environment){0};
}
