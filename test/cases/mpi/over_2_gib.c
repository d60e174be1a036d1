/* One message of 2049 MiB. Both buffers are one mebibyte of memory, mapped over and over.
 * run: ranks=2
 * expect: message 0 1 0 2148532224 1 */
#define _GNU_SOURCE
#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const long piece = 1 << 20, pieces = 2049;
	int rank, file = memfd_create("piece", 0);
	MPI_Datatype mebibyte;
	char *buffer = mmap(NULL, piece * pieces, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (ftruncate(file, piece))
		return 1;
	for (long i = 0; i < pieces; i++)
		mmap(buffer + i * piece, piece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0);

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Type_contiguous(piece, MPI_BYTE, &mebibyte);
	MPI_Type_commit(&mebibyte);
	if (rank == 0)
		MPI_Send(buffer, pieces, mebibyte, 1, 0, MPI_COMM_WORLD);
	else
		MPI_Recv(buffer, pieces, mebibyte, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Finalize();
	return 0;
}
