/* An MPI ring that records regions, and in which one rank may meet a fate half way.
 * usage: job STEPS [FATE RANK] */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <ftw.h>
#include <mpi.h>
#include <opari2/pomp2_user_lib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status, (void)kind, (void)place;
	return remove(path);
}

static void meet(const char *fate)
{
	if (strcmp(fate, "abort") == 0)
		MPI_Abort(MPI_COMM_WORLD, 5);
	else if (strcmp(fate, "kill") == 0)
		raise(SIGKILL);
	else if (strcmp(fate, "term") == 0)
		raise(SIGTERM);
	else if (strcmp(fate, "exit") == 0)
		exit(5);
	else if (strcmp(fate, "clear") == 0)
		nftw("app.spool", remove_entry, 4, FTW_DEPTH);
}

static void exchange(long steps, int rank, int size)
{
	static POMP2_USER_Region_handle step;
	for (long i = 0; i < steps; i++) {
		int out = rank, in;
		POMP2_Begin(&step, "step");
		MPI_Sendrecv(&out, 1, MPI_INT, (rank + 1) % size, 1, &in, 1, MPI_INT, (rank + size - 1) % size, 1,
		             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		POMP2_End(&step);
	}
}

int main(int argc, char **argv)
{
	static POMP2_USER_Region_handle whole;
	int rank, size;
	POMP2_Begin(&whole, "whole");
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);

	exchange(atol(argv[1]), rank, size);
	MPI_Barrier(MPI_COMM_WORLD);
	if (argc > 3 && atoi(argv[3]) == rank)
		meet(argv[2]);
	usleep(50000);
	exchange(atol(argv[1]), rank, size);
	MPI_Finalize();
	POMP2_End(&whole);
	return 0;
}
