/* job.h: a forked process that answers one question. So an answer can be cancelled at any point, its memory goes back to
 * the system, and its failure leaves the server running. The process dies with the server, which must have one thread. */
#ifndef ANALYZER_VIEWER_JOB_H
#define ANALYZER_VIEWER_JOB_H

#include "analyzer/viewer/viewer.h"

struct viewer_job {
	pid_t process;
	int output, errors;  /* pipes */
	struct bytes answer; /* once the job has failed, a sentence that says why */
	bool has_failed;
};

/* False, with errno set, if the job cannot start. */
bool job_start(struct viewer_job *job, struct viewer *viewer, const struct page_question *question);

/* Call when `output` is ready. Returns whether the job has ended; then only the answer is left to free. */
bool job_read(struct viewer_job *job);

/* Asks the process to end. It must still be read until it has. */
void job_cancel(const struct viewer_job *job);

/* For any child of the server. */
void job_unblock_signals(void);

#endif
