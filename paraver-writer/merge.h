/* merge.h: turns the spool of one run into a Paraver trace. The same code serves MPI_Finalize, exit and recovery. */
#ifndef PARAVER_WRITER_MERGE_H
#define PARAVER_WRITER_MERGE_H

#include <stdbool.h>

#include "base/transport.h"

struct merge_file {
	const char *path; /* of a process's events file */
	bool taken;       /* set once a merge has dealt with it, well or not */
};

struct rank_range {
	uint32_t first, last;
};

struct merge_request {
	/* This worker's files, in any order. If the workers' files hold several runs, the oldest is merged. */
	struct merge_file *files;
	size_t file_count;
	const char *spool;       /* the folder that this worker sees */
	const char *shown_spool; /* its name in messages */
	void (*say)(const char *message);
	bool hides_progress; /* which else is shown if standard error is a terminal */

	/* Of these, worker 0's count. */
	const char *output;     /* NULL: the program's name, in the current folder */
	const char *shown_from; /* a folder that messages leave out of the output's name, or NULL */
	bool replace;           /* else the trace takes the next free name */
	bool keep_spool;
	bool all_ranks_are_here; /* so a rank without a file recorded nothing */
	bool spares_disk;        /* the trace may take only half of the free space, since the program goes on */
	uint64_t deadline;       /* in seconds since 1970, or 0 */

	/* Equal on all workers: the ranks to keep, if not all. */
	const struct rank_range *ranks;
	size_t rank_range_count;
};

enum merge_outcome {
	MERGE_DONE,
	MERGE_DAMAGED, /* the trace holds what could be read */
	MERGE_EMPTY,   /* the run has nothing readable, so there is no trace */
	MERGE_FAILED,
	MERGE_NOTHING, /* no file was left to take */
};

/* Every worker calls it and gets the same outcome. Only a spool that was merged whole is removed. */
enum merge_outcome merge_run(struct transport *transport, const struct merge_request *request);

/* The same among threads that share the files. With 0 threads, as many as suit the machine and the spool. */
enum merge_outcome merge_run_threads(const struct merge_request *request, int threads);

#endif
