/* A longjmp closes the functions and regions that it skips, and nothing else.
 * flags: --trace-functions=all -D_FORTIFY_SOURCE=2
 * expect: region dive 4000
 * expect: region after 1000
 * expect: region outer 1
 * expect: depth 7
 * expect: said begin 0 */
#include <setjmp.h>

static sigjmp_buf landing;

static void dive(int depth)
{
	if (depth)
		dive(depth - 1);
#pragma pomp inst begin(skipped)
	siglongjmp(landing, 7);
#pragma pomp inst end(skipped)
}

static void after(volatile int *sum)
{
	++*sum;
}

int main(void)
{
	volatile int sum = 0;
#pragma pomp inst begin(outer)
	while (sum < 1000) {
		if (sigsetjmp(landing, sum % 2) != 7)
			dive(3);
		after(&sum);
	}
#pragma pomp inst end(outer)
	return sum != 1000;
}
