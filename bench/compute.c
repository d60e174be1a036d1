/* Plain arithmetic with no event, for the cost of sampling.
 * usage: compute [steps] */
#include <stdlib.h>

#include "timing.h"

int main(int argc, char **argv)
{
	long steps = argc > 1 ? atol(argv[1]) : 1000;
	unsigned long state = 1;
	double start = now_ns();
	for (long i = 0; i < steps * 100000; i++) {
		state = state * state + 3;
		__asm__ volatile("" : "+r"(state));
	}
	report("step", steps, now_ns() - start);
	return 0;
}
