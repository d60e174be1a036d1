/* Each task makes a hard link to one file. Linking is atomic on network file systems too, and the file's number of
 * links is read in one step, however many tasks there are. */
#include "runtime/mpi/job/slurm_count.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char common[96], own[128];
static bool is_counted;

static long number_in(const char *variable, long otherwise)
{
	const char *text = getenv(variable);
	return text ? strtol(text, NULL, 10) : otherwise;
}

void slurm_count_enter(void)
{
	long job = number_in("SLURM_JOB_ID", -1), step = number_in("SLURM_STEP_ID", -1);
	long task = number_in("SLURM_PROCID", -1);
	/* Another launcher that runs within a step passes the step's variables on. */
	if (is_counted || job < 0 || step < 0 || task < 0 || number_in("SLURM_STEP_NUM_TASKS", 0) < 2 ||
	    getenv("OMPI_COMM_WORLD_RANK") || number_in("PMI_RANK", task) != task)
		return;
	snprintf(common, sizeof common, ".tracecc-%ld.%ld.%ld", job, number_in("SLURM_RESTART_COUNT", 0), step);
	snprintf(own, sizeof own, "%s-%ld", common, task);
	int fd = open(common, O_CREAT | O_WRONLY | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (fd < 0)
		return;
	close(fd);
	if (!(is_counted = link(common, own) == 0))
		unlink(common);
}

/* Opening a file makes NFS fetch its attributes anew. */
long slurm_count_read(void)
{
	struct stat status;
	int fd = is_counted ? open(own, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0)
		return 0;
	long count = fstat(fd, &status) == 0 ? (long)status.st_nlink - 1 : 0;
	close(fd);
	return count;
}

void slurm_count_leave(void)
{
	if (!is_counted)
		return;
	unlink(own);
	unlink(common);
	is_counted = false;
}
