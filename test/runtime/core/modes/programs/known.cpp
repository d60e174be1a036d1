// See known.c.
#include <mpi.h>

#include <chrono>
#include <thread>

static volatile int sink;

struct Ring {
	int rank, ranks;

	void solve()
	{
		std::this_thread::sleep_for(std::chrono::milliseconds(20));
	}

	void exchange()
	{
		int out[25] = {0}, in[25];
		for (int i = 0; i < 40; i++)
			MPI_Sendrecv(out, 25, MPI_INT, (rank + 1) % ranks, 7, in, 25, MPI_INT,
			             (rank + ranks - 1) % ranks, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	}

	void step()
	{
		solve();
		exchange();
	}

	void tiny()
	{
		sink = sink + 1;
	}
};

int main()
{
	Ring ring{};
	MPI_Init(nullptr, nullptr);
	MPI_Comm_rank(MPI_COMM_WORLD, &ring.rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ring.ranks);
	for (int i = 0; i < 5; i++)
		ring.step();
	for (int i = 0; i < 1000000; i++)
		ring.tiny();
	MPI_Finalize();
}
