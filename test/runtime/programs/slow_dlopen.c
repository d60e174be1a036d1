/* loader_lock.c: with -DPLUG_IN, a library whose constructor enters a new function while the main thread is looking up
 * its first name. Without, the program that loads it on another thread. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))

#ifdef PLUG_IN

extern atomic_int is_loading;

void within(void)
{
}

UNTRACED __attribute__((constructor)) static void start(void)
{
	is_loading = 1;
	usleep(200000);
	within();
}

#else

atomic_int is_loading;

void step(void)
{
}

UNTRACED static void *load(void *path)
{
	return dlopen(path, RTLD_NOW);
}

UNTRACED int main(void)
{
	pthread_t thread;
	void *library;
	pthread_create(&thread, NULL, load, "./libplug.so");
	while (!is_loading)
		usleep(1000);
	step();
	pthread_join(thread, &library);
	return !library;
}

#endif
