/* rank_store.h: the launcher's key-value store, where each traced rank leaves a status for the others.
 *
 * A status is posted before the library starts, and read after MPI_Init, which no rank leaves before all have entered it.
 * So a status that is missing then will never come, and two ranks see each other's marks either both or neither. */
#ifndef RUNTIME_MPI_JOB_RANK_STORE_H
#define RUNTIME_MPI_JOB_RANK_STORE_H

#include <stdbool.h>

enum rank_status { RANK_UNTRACED, RANK_TRACED, RANK_SOLO };

struct rank_store {
	/* False, and nothing is posted, if the job has no such store. It comes before each start of the library. */
	bool (*post)(enum rank_status status);
	/* After each start that a status was posted for. It may be NULL. */
	void (*started)(void);
	/* After MPI_Init. A rank reads its own first: if marks cannot be trusted in this job, none finds that. */
	enum rank_status (*read)(int rank);
};

extern const struct rank_store rank_store_pmix, rank_store_hydra;

#endif
