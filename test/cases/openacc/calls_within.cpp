/* The calls of tracecc.h may stand in device code.
 * flags: -fopenacc -Wall -Werror
 * expect: region parity 10
 * expect: region body 10
 * expect: event 1000 * 10 */
#include <tracecc.h>

#pragma acc routine seq
static int parity(int i)
{
	TRACECC_SCOPE("parity");
	return i & 1;
}

int main()
{
	int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
	for (int i = 0; i < 10; i++) {
		tracecc_begin("body");
		sum += parity(i);
		tracecc_event(1000, i + 1);
		tracecc_end("body");
	}
	return sum != 5;
}
