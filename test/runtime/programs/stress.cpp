// Samples land in malloc, in exceptions, in the loader, in the tracer's hooks and around system calls that a signal
// would interrupt, on threads that come and go, while MPI polls and waits. Any failure ends the program.
#include <cerrno>
#include <cstdio>
#include <dlfcn.h>
#include <execinfo.h>
#include <mpi.h>
#include <poll.h>
#include <string>
#include <sys/wait.h>
#include <thread>

#include "work.h"

#define REQUIRE(condition)          \
	if (!(condition)) {         \
		perror(#condition); \
		abort();            \
	}

static void fall(int depth)
{
	std::string cleaned(100 + 1000 * depth, 'x');
	if (!depth)
		throw cleaned;
	fall(depth - 1);
}

static void churn(int rounds)
{
	for (int round = 0; round < rounds; round++) {
#pragma pomp inst begin(round)
		errno = EDOM;
		for (int i = 0; i < 50; i++) {
#pragma pomp inst begin(tiny)
			void *volatile memory = malloc(16 + 200 * i);
			free(memory);
#pragma pomp inst end(tiny)
		}
		REQUIRE(errno == EDOM);
		try {
			fall(6);
		} catch (const std::string &) {
			void *frames[16];
			REQUIRE(backtrace(frames, 16) > 1);
		}
		if (round % 8 == 0) {
			void *library = dlopen("libresolv.so.2", RTLD_NOW);
			REQUIRE(library && dlclose(library) == 0);
			const timespec nap = {0, 1000};
			REQUIRE(nanosleep(&nap, nullptr) == 0);
			REQUIRE(ppoll(nullptr, 0, &nap, nullptr) == 0);
		}
#pragma pomp inst end(round)
	}
}

int main(int argc, char **argv)
{
	int level, rank, size, rounds = atoi(argv[1]);
	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int step = 0; step < 10; step++) {
		std::thread other(churn, rounds);
#pragma omp parallel num_threads(2)
		churn(rounds);
		other.join();

		int received = -1, done = 0;
		MPI_Request request;
		MPI_Irecv(&received, 1, MPI_INT, (rank + size - 1) % size, step, MPI_COMM_WORLD, &request);
		MPI_Send(&step, 1, MPI_INT, (rank + 1) % size, step, MPI_COMM_WORLD);
		while (!done)
			MPI_Test(&request, &done, MPI_STATUS_IGNORE);
		REQUIRE(received == step);
	}
	int status;
	pid_t child = fork();
	if (!child) {
		BURN_MS(5);
		execlp("true", "true", nullptr);
		_exit(1);
	}
	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
	MPI_Finalize();
	return 0;
}
