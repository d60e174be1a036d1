/* delicate.c: traced calls on a 16 KB stack, in an odd rounding mode. It fails if errno or the floating-point state
 * changes; with an argument, every floating-point exception traps. */
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <tracecc.h>

static volatile int sink, traps;

void tiny(void)
{
	sink++;
}

void step(void)
{
	for (int i = 0; i < 30000; i++)
		tiny();
	for (volatile int i = 0; i < 2000000; i++)
		continue;
}

__attribute__((no_instrument_function)) static void *work(void *failure)
{
	char path[64];
	feclearexcept(FE_ALL_EXCEPT);
	fesetround(FE_UPWARD);
	if (traps)
		feenableexcept(FE_ALL_EXCEPT);
	errno = EDOM;
	for (int i = 0; i < 4; i++) {
		TRACECC_SCOPE("round");
		step();
		tracecc_label_value(1000, i, "label");
		tracecc_event(1000, i);
		tracecc_call_path(path, sizeof path);
	}
	return errno != EDOM || fetestexcept(FE_ALL_EXCEPT) || fegetround() != FE_UPWARD ? failure : NULL;
}

__attribute__((no_instrument_function)) int main(int argc, char **argv)
{
	traps = argc > 1;
	pthread_t thread;
	pthread_attr_t attributes;
	void *failed;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	pthread_create(&thread, &attributes, work, argv);
	pthread_join(thread, &failed);
	return failed || work(argv);
}
