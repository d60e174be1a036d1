#include "base/system/job_environment.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* srun --pty gives its terminal to one task, so no other task runs what is typed there. A further srun passes that
 * variable on, but its tasks have no terminal. */
static bool is_in_terminal_of_srun(void)
{
	char link[32], input[sizeof "/dev/pts" - 1];
	if (!getenv("SLURM_PTY_PORT") || getenv("OMPI_COMM_WORLD_RANK") || getenv("MPI_LOCALNRANKS"))
		return false;
	snprintf(link, sizeof link, "/proc/%u/fd/0", number_in("SLURM_TASK_PID"));
	return readlink(link, input, sizeof input) == sizeof input && memcmp(input, "/dev/pts", sizeof input) == 0;
}

struct job_environment job_environment_read(void)
{
	if (is_in_terminal_of_srun())
		return (struct job_environment){0};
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
