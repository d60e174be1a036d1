/* slurm_count.h: counts the traced tasks of an srun step in their working folder, for a job that has no rank store. It
 * can only prove that all ranks are traced, and if it does so on one rank, it does on all. */
#ifndef RUNTIME_MPI_JOB_SLURM_COUNT_H
#define RUNTIME_MPI_JOB_SLURM_COUNT_H

/* Before the library starts. */
void slurm_count_enter(void);

/* After MPI_Init, which no rank leaves before all have entered it. 0 if this process was not counted. */
long slurm_count_read(void);

/* Removes this process's files. If the count was full, all ranks must have read it. */
void slurm_count_leave(void);

#endif
