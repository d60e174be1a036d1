/* merge_job.c: libtracecc-layer-merge.so, through which traceprv merge uses the ranks that mpirun started. */
#include "paraver-writer/workers/mpi_transport.h"
#include "runtime/core/api.h"

/* Does the work between MPI's start and end. Returns the work's result. */
PUBLIC int tracecc_merge_job(int (*work)(struct transport *transport, void *context), void *context)
{
	struct mpi_transport mpi = {.comm = MPI_COMM_WORLD};
	PMPI_Init(NULL, NULL);
	mpi_transport_open(&mpi);
	int result = work(&mpi.transport, context);
	PMPI_Finalize();
	return result;
}
