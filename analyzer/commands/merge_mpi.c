/* merge-mpi: what traceprv merge becomes under mpirun. */
#include "analyzer/commands/command.h"
#include "paraver-writer/workers/mpi_transport.h"

int main(int argc, char **argv)
{
	static const struct subcommand command = {"merge", NULL, "SPOOL...", "Merge a spool on MPI ranks"};
	struct mpi_transport mpi;
	tool_name = "traceprv";
	MPI_Init(&argc, &argv);
	mpi_transport_open(&mpi);
	int status = merge_spool(&command, argv, &mpi.transport);
	mpi_transport_close(&mpi);
	MPI_Finalize();
	return status;
}
