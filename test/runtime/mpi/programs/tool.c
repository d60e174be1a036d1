/* A PMPI library that prints how often it was called. Macros choose how it reaches MPI:
 *   REVERSE   gives the program a world whose ranks are reversed, and sends messages of its own at the start and end
 *   COMPOSE   builds a send from other calls
 *   LOOK_UP   finds MPI's function with dlsym */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static MPI_Comm world;
static int starts, sends, barriers;

static MPI_Comm swap(MPI_Comm comm)
{
	return comm == MPI_COMM_WORLD ? world : comm;
}

#ifdef REVERSE
static void greet(void)
{
	int rank, got;
	PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
	PMPI_Sendrecv(&rank, 1, MPI_INT, !rank, 0, &got, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	if (world == MPI_COMM_WORLD)
		PMPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &world);
}

int MPI_Comm_rank(MPI_Comm comm, int *rank)
{
	return PMPI_Comm_rank(swap(comm), rank);
}

int MPI_Ssend(const void *data, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
	return PMPI_Ssend(data, count, type, dest, tag, swap(comm));
}

int MPI_Recv(void *data, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Status *status)
{
	return PMPI_Recv(data, count, type, source, tag, swap(comm), status);
}
#else
#define greet()
#endif

int MPI_Init(int *argc, char ***argv)
{
	int error = PMPI_Init(argc, argv);
	world = MPI_COMM_WORLD;
	starts++;
	greet();
	return error;
}

int MPI_Send(const void *data, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
	sends++;
#if defined COMPOSE
	MPI_Request request;
	MPI_Isend(data, count, type, dest, tag, comm, &request);
	return PMPI_Wait(&request, MPI_STATUS_IGNORE);
#elif defined LOOK_UP
	return ((__typeof__(MPI_Send) *)dlsym(RTLD_NEXT, "MPI_Send"))(data, count, type, dest, tag, comm);
#else
	return PMPI_Send(data, count, type, dest, tag, swap(comm));
#endif
}

int MPI_Barrier(MPI_Comm comm)
{
	barriers++;
	return PMPI_Barrier(swap(comm));
}

int MPI_Finalize(void)
{
	greet();
	printf("%d starts, %d sends, %d barriers\n", starts, sends, barriers);
	fflush(stdout);
	return PMPI_Finalize();
}
