/* Calls that cost little by themselves, one kind for each source that intercepts the C library.
 * usage: libc_calls pthread|io|memory|small-memory [calls] */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "timing.h"

int main(int argc, char **argv)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	const char *kind = argc > 1 ? argv[1] : "pthread";
	long pairs = (argc > 2 ? atol(argv[2]) : 2000000) / 2;
	FILE *sink = fopen("/dev/null", "w");
	if (!sink)
		return 1;

	double start = now_ns();
	if (strcmp(kind, "pthread") == 0) {
		for (long i = 0; i < pairs; i++) {
			pthread_mutex_lock(&mutex);
			pthread_mutex_unlock(&mutex);
		}
	} else if (strcmp(kind, "io") == 0) {
		for (long i = 0; i < 2 * pairs; i++)
			fwrite(&i, sizeof i, 1, sink);
	} else {
		size_t size = strcmp(kind, "memory") == 0 ? 40000 : 64;
		for (long i = 0; i < pairs; i++) {
			void *volatile block = malloc(size);
			free(block);
		}
	}
	report("call", 2 * pairs, now_ns() - start);
	return fclose(sink);
}
