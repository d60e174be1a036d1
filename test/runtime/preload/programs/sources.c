/* Makes a known number of calls of each source, from THREADS threads. With -DWITH_MPI it does so between MPI calls. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { THREADS = 3, ROUNDS = 10, LARGE = 32768 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static volatile size_t hundred = 100; /* not a constant, so that the fortified forms are called */
static volatile int reading = O_RDONLY;
static int rank;

static void check(int holds)
{
	if (!holds)
		abort();
}

static void lock(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(&mutex);
		pthread_cond_signal(&condition);
		pthread_mutex_unlock(&mutex);
		(i % 2 ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&rwlock);
		pthread_rwlock_unlock(&rwlock);
	}
	pthread_barrier_wait(&barrier);
}

static void move_data(long number)
{
	char name[32], data[100] = {0};
	struct iovec parts[] = {{data, 30}, {data, 70}};
	snprintf(name, sizeof name, "data-%d-%ld", rank, number);
	int fd = open(name, O_CREAT | O_WRONLY, 0640);
	check(write(fd, data, 100) == 100 && writev(fd, parts, 2) == 100 && pwrite(fd, data, 50, 200) == 50);
	close(fd);
	fd = open(name, reading);
	check(read(fd, data, hundred) == 100 && pread(fd, data, hundred, 200) == 50);
	close(fd);
	FILE *file = fopen(name, "r+");
	check(fread(data, 1, hundred, file) == 100 && fwrite(data, 10, 4, file) == 4);
	check(fprintf(file, "%d %s", 12, name) > 0);
	fclose(file);
	check(read(-1, data, 1) == -1 && errno == EBADF);
}

static void allocate(void)
{
	void *volatile small = malloc(LARGE - 1), *volatile large = malloc(LARGE), *volatile zeros = calloc(2, LARGE);
	void *aligned;
	check(posix_memalign(&aligned, 64, LARGE) == 0);
	large = realloc(large, 16);
	free(small);
	free(large);
	free(zeros);
	*(volatile char *)aligned = 0;
	free(aligned);
}

static __attribute__((noinline)) void *work(void *number)
{
	lock();
	move_data((long)number);
	allocate();
	sched_yield();
	return NULL;
}

/* What the children do must not be shown. */
static void start_children(void)
{
	int status;
	pid_t child = fork();
	if (!child) {
		allocate();
		exit(3);
	}
	check(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 3);
	if (!(child = vfork())) { // NOLINT(clang-analyzer-security.insecureAPI.vfork)
		close(0);         // NOLINT(clang-analyzer-unix.Vfork)
		execlp("true", "true", NULL);
		_exit(1);
	}
	check(wait(&status) == child && status == 0);
	check(system("cat /dev/null") == 0);
}

int main(void)
{
	pthread_t threads[THREADS];
#ifdef WITH_MPI
	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	static char message[1 << 20];
	MPI_Sendrecv_replace(message, sizeof message, MPI_CHAR, !rank, 7, !rank, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
	pthread_barrier_init(&barrier, NULL, THREADS);
	for (long i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	start_children();
#ifdef WITH_MPI
	MPI_Finalize();
#endif
	return 0;
}
