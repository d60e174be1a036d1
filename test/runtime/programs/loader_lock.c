/* A plug-in spends its time in malloc, while another thread calls malloc with the loader's lock, as dlclose does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

static void allocate(void)
{
	enum { BEYOND_THREAD_CACHE = 5000 };
	void *volatile block = malloc(BEYOND_THREAD_CACHE);
	free(block);
}

#ifdef PLUG_IN
void churn(void)
{
	for (int i = 0; i < 1000000; i++)
		allocate();
}
#else
#include <tracecc.h>

static _Atomic int is_over;

static int visit(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)object, (void)size, (void)unused;
	allocate();
	return 0;
}

static void *iterate(void *unused)
{
	while (!is_over)
		dl_iterate_phdr(visit, NULL);
	return unused;
}

int main(void)
{
	void (*churn)(void) = (void (*)(void))dlsym(dlopen("./plug.so", RTLD_NOW), "churn");
	pthread_t other;
	pthread_create(&other, NULL, iterate, NULL);
	tracecc_begin("churn");
	churn();
	tracecc_end("churn");
	is_over = 1;
	return pthread_join(other, NULL);
}
#endif
