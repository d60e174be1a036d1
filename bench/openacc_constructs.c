/* usage: openacc_constructs COUNT. Times compute constructs that do almost nothing. */
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

int main(int argc, char **argv)
{
	long count = argc > 1 ? atol(argv[1]) : 1, sum = 0;
	double start = now_ns();
	for (long i = 0; i < count; i++) {
#pragma acc serial copy(sum)
		sum++;
	}
	report("construct", count, now_ns() - start);
	return sum != count;
}
