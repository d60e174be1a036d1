/* Each of two threads of each rank writes, launches 50 kernels and reads, on a queue of its own. */
#include <mpi.h>

#include "opencl_setup.h"

int main(int argc, char **argv)
{
	int provided, sum = 0, total;
	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
	open_context();
	cl_program program = new_program();
#pragma omp parallel num_threads(2) reduction(+ : sum)
	{
		int values[ITEMS] = {1};
		cl_command_queue queue = new_queue(0);
		cl_mem buffer = new_buffer();
		cl_kernel kernel = new_kernel(program, buffer);
		OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, values, 0, NULL, NULL));
		for (int i = 0; i < 50; i++)
			launch(queue, kernel, NULL, NULL);
		sum += first_value(queue, buffer);
#pragma omp barrier
		OK(clReleaseCommandQueue(queue));
	}

	int rank, ranks;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	MPI_Sendrecv(&sum, 1, MPI_INT, (rank + 1) % ranks, 7, &total, 1, MPI_INT, MPI_ANY_SOURCE, 7, MPI_COMM_WORLD,
	             MPI_STATUS_IGNORE);
	CHECK(total == 102);
	MPI_Finalize();
}
