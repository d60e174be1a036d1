/* own_allocator.c: with -DALLOCATOR, a malloc that calls a hook while it holds its lock, and aborts if it is entered
 * again. Without, a program whose thread has no event and computes only within that hook. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#ifdef ALLOCATOR

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

static _Thread_local __attribute__((tls_model("initial-exec"))) int is_locked;

void allocator_inspect(void (*hook)(void))
{
	is_locked = 1;
	hook();
	is_locked = 0;
}

void *malloc(size_t bytes)
{
	return is_locked ? (abort(), NULL) : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
	return is_locked ? (abort(), NULL) : __libc_calloc(count, bytes);
}

void *realloc(void *memory, size_t bytes)
{
	return is_locked ? (abort(), NULL) : __libc_realloc(memory, bytes);
}

#else

void allocator_inspect(void (*hook)(void));

void hook(void)
{
	for (struct timespec used = {0}; !used.tv_sec && used.tv_nsec < 200000000;) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	}
}

static void *work(void *unused)
{
	allocator_inspect(hook);
	return unused;
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, work, NULL);
	return pthread_join(thread, NULL);
}

#endif
