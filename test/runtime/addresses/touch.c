/* Touches a known number of pages of each kind of object. Huge pages are switched off. */
#include <malloc.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define APART __attribute__((noinline))

enum { PAGE = 4096 };

_Alignas(PAGE) char table[200 * PAGE];

static APART void touch(volatile char *start, size_t first, size_t end)
{
	for (size_t page = first; page < end; page++)
		start[page * PAGE] = 1; /* mark: touch */
}

/* A block of its own mapping starts within its first page, where malloc writes a header. */
static APART char *checked_malloc(size_t pages)
{
	char *block = malloc(pages * PAGE - 64); /* mark: checked */
	if (!block)
		abort();
	return block;
}

static void *do_nothing(void *unused)
{
	return unused;
}

int main(int argc, char **argv)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	mallopt(M_MMAP_THRESHOLD, 16 * PAGE);
#ifdef WITH_MPI
	MPI_Init(&argc, &argv);
#endif
	size_t pages = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
	char *serial = checked_malloc(pages);    /* mark: serial */
	memset(serial, argc, pages * PAGE - 64); /* mark: memset */
	char *shared = checked_malloc(900);      /* mark: shared */
	char *lone = calloc(500 * PAGE - 64, 1); /* mark: lone */
	/* A thread that is older than the team's is still numbered after them. */
	pthread_t older;
	pthread_create(&older, NULL, do_nothing, NULL);
	pthread_join(older, NULL);
#pragma omp parallel num_threads(3)
	{
		size_t thread = (size_t)omp_get_thread_num();
		touch(shared, 300 * thread, 300 * (thread + 1));
		if (thread == 2)
			touch(lone, 0, 500);
	}
	touch(serial, 0, pages);
	touch(table, 0, 200);

	/* Another block in the same place, which then grows. */
	free(lone);
	char *again = malloc(500 * PAGE - 64); /* mark: again */
	touch(again, 0, 400);
	again = realloc(again, 800 * PAGE - 64); /* mark: grown */
	touch(again, 0, 700);
	if (fork() == 0) {
		free(again);
		touch(table, 0, 200);
		_exit(0);
	}
	wait(NULL);
#ifdef WITH_MPI
	MPI_Finalize();
#endif
}
