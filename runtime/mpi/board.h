/* board.h: the launcher's key-value store, where each traced rank leaves a mark for the others.
 *
 * A mark is posted before the library starts, and read after MPI_Init, which no rank leaves before all have entered it.
 * So a mark that is missing then will never come, and two ranks see each other's marks either both or neither. */
#ifndef RUNTIME_MPI_BOARD_H
#define RUNTIME_MPI_BOARD_H

#include <stdbool.h>

enum mark { MARK_NONE, MARK_TRACED, MARK_SOLO };

struct board {
	/* False, and nothing is posted, if the job has no such board. It comes before each start of the library. */
	bool (*post)(enum mark mark);
	/* After each start that a mark was posted for. It may be NULL. */
	void (*started)(void);
	/* After MPI_Init. A rank reads its own first: if marks cannot be trusted in this job, none finds that. */
	enum mark (*read)(int rank);
};

extern const struct board board_pmix, board_hydra;

#endif
