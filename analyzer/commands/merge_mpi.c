/* merge-mpi: what traceprv merge becomes under mpirun. */
#include "analyzer/commands/command.h"
#include "paraver-writer/workers/mpi_transport.h"

int main(int argc, char **argv)
{
	static const struct subcommand command = {"merge", NULL, "SPOOL...", "Merge a spool on MPI ranks"};
	struct mpi_transport mpi;
	tool_name = "traceprv";
	MPI_Init(&argc, &argv);
	mpi.comm = MPI_COMM_WORLD;
	mpi_transport_open(&mpi);
	int status = merge_spool(&command, argv, &mpi.transport);
	MPI_Finalize();
	return status;
}
