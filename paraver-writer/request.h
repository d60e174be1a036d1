/* request.h: what the caller of a merge asks for. */
#ifndef PARAVER_WRITER_REQUEST_H
#define PARAVER_WRITER_REQUEST_H

#include <stddef.h>

#include "base/ranges.h"

struct merge_file {
	const char *path; /* of a process's events file */
	bool taken;       /* set once a merge has dealt with the file, successfully or not */
};

struct merge_request {
	/* This worker's files, in any order. If the workers' files hold several runs, the oldest is merged. */
	struct merge_file *files;
	size_t file_count;
	const char *spool;                 /* the folder that this worker sees */
	const char *shown_spool;           /* that folder's name in messages */
	const char *const *binary_folders; /* see struct symbols */
	void (*say)(const char *message);
	bool hides_progress; /* otherwise it is shown if standard error is a terminal */

	/* Only worker 0's values of these are used. */
	const char *output;     /* NULL: the program's name, in the current folder */
	const char *shown_from; /* a folder that messages leave out of the output's name, or NULL */
	bool replace;           /* else the trace takes the next free name */
	bool keep_spool;
	bool all_ranks_are_here; /* so a rank without a file recorded nothing */
	bool spares_disk;        /* the trace may take only half of the free space, since the program goes on */
	uint64_t deadline;       /* in seconds since 1970, or 0 */

	/* Equal on all workers: the ranks to keep, if not all. */
	const struct range *ranks;
	size_t rank_range_count;

	void (*wrote)(const char *path); /* may be NULL. Worker 0 calls it last, if there is a trace */
};

#endif
