/* rank_store.h: the launcher's key-value store, where each traced rank publishes its status for the others.
 *
 * A status is posted before the library starts, and read after MPI_Init, which no rank leaves before all have entered
 * it. So a status that is missing then will never come, and two ranks either both see each other's or neither does. */
#ifndef RUNTIME_MPI_JOB_RANK_STORE_H
#define RUNTIME_MPI_JOB_RANK_STORE_H

#include <stdbool.h>

enum rank_status { RANK_UNTRACED, RANK_TRACED, RANK_SOLO };

struct rank_store {
	/* Call before each start of the library. False, and nothing is posted, if the job has no such store. */
	bool (*post)(enum rank_status status);
	/* Call after each start for which a status was posted. It may be NULL. */
	void (*started)(void);
	/* Call after MPI_Init. A rank reads its own status first, and finds none if this job's store is unreliable. */
	enum rank_status (*read)(int rank);
	/* Call after posting: the launcher's name for the job. NULL if the environment has that name. */
	const char *(*job_name)(void);
};

extern const struct rank_store rank_store_pmix, rank_store_hydra;

#endif
