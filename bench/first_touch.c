/* Touches each page of a new block, for the cost of sampling page faults.
 * usage: first_touch [megabytes] */
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "timing.h"

int main(int argc, char **argv)
{
	long page = getpagesize(), pages = (argc > 1 ? atol(argv[1]) : 32) * 1000000 / page;
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	volatile char *block = malloc((size_t)(pages * page));
	double start = now_ns();
	for (long i = 0; i < pages; i++)
		block[i * page] = 1;
	report("page", pages, now_ns() - start);
	free((void *)block);
	return 0;
}
