/* MPI calls from known places. A mark names the line that it is on. It is C++ too. */
#include <mpi.h>

#ifdef __cplusplus
namespace solver
{
#endif

static volatile int calls;

static inline __attribute__((always_inline)) void reduce(int *value)
{
	MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* mark: reduce */
	calls = calls + 1;
}

static __attribute__((noinline)) void step(int *value)
{
	reduce(value); /* mark: step */
	calls = calls + 1;
}

#ifdef __cplusplus
}
using solver::step;
#endif

int main(int argc, char **argv)
{
	int value = 1;
	MPI_Init(&argc, &argv);
	for (int i = 0; i < 3; i++)
		step(&value); /* mark: main */
	MPI_Finalize();
	return 0;
}
