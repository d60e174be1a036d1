/* merge.h: turns the spool of one run into a Paraver trace. The same code serves MPI_Finalize, exit and recovery. */
#ifndef PARAVER_WRITER_MERGE_H
#define PARAVER_WRITER_MERGE_H

#include "base/transport.h"
#include "paraver-writer/request.h"

enum merge_outcome {
	MERGE_DONE,
	MERGE_DAMAGED, /* the trace holds what could be read */
	MERGE_EMPTY,   /* the run has nothing readable, so there is no trace */
	MERGE_FAILED,
	MERGE_NOTHING, /* no file was left to take */
};

/* Every worker calls this and gets the same outcome. The spool is removed only if all of it was merged. */
enum merge_outcome merge_run(struct transport *transport, const struct merge_request *request);

/* The same with threads as workers. If `threads` is 0, their number suits the machine and the spool's size. */
enum merge_outcome merge_run_threads(const struct merge_request *request, int threads);

#endif
