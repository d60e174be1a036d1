/* One call path through a frame of variable size, an aligned one, a huge one and a signal's. */
#include <signal.h>

#include "work.h"

#define FRAME static __attribute__((noinline)) void
#define USE(array) __asm__ volatile("" : : "r"(array) : "memory")

FRAME leaf(void)
{
	for (volatile int turn = 0; turn < 100000; turn++)
		continue;
}

FRAME handler(int number)
{
	(void)number;
	for (double end = cpu_ms() + 30; cpu_ms() < end;)
		leaf();
}

FRAME huge(void)
{
	char array[1000000];
	USE(array);
	raise(SIGUSR1);
}

FRAME aligned(int size)
{
	_Alignas(256) char array[256];
	char more[size];
	USE(array);
	USE(more);
	huge();
}

FRAME variable(int size)
{
	char array[size];
	USE(array);
	aligned(size);
}

int main(int argc, char **argv)
{
	(void)argv;
	signal(SIGUSR1, handler);
	variable(1000 * argc);
	return 0;
}
