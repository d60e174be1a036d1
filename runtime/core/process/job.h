/* job.h: the processes that share a trace. The MPI layer makes these calls on every rank, whatever the settings are,
 * with its thread not acquired. The transport reaches the ranks that are traced; a rank that records alone has none. */
#ifndef RUNTIME_CORE_PROCESS_JOB_H
#define RUNTIME_CORE_PROCESS_JOB_H

#include <stdbool.h>

#include "base/transport.h"
#include "runtime/core/api.h"
#include "runtime/core/run/identity.h"

/* Before PMPI_Init. */
void job_expect(void) CORE_API(job_expect);

/* After PMPI_Init: agrees on the run's ID and compares the clocks. A spawned job gets a trace of its own. `obstacle`
 * says why there is no transport; the text must outlive the call. */
void job_join(struct transport *transport, const char *obstacle, int rank, int ranks, bool spawned) CORE_API(job_join);

/* Before PMPI_Finalize: measures the clocks again, ends recording, which closes what is open, and merges. */
void job_finish(struct transport *transport) CORE_API(job_finish);

/* For a runtime that numbers its processes without MPI: they share a trace, which the last to end merges. */
void job_number(uint32_t rank, uint32_t ranks) CORE_API(job_number);

/* The warning that MPI was used without the tracer seeing it, and the topic (say.h) of all such warnings. */
#define JOB_MPI_MISSED                                                                                                \
	"the program used MPI, but none of its calls was recorded: those that it finds with dlsym or makes by PMPI_ " \
	"names cannot be seen"

/* For exit.c: ends recording and merges or leaves the spool. It must not allocate or communicate. */
void job_leave(void);

#endif
