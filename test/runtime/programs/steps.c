/* usage: steps STEPS DEPTH    Each step nests so many regions and touches one page in each as it returns. */
#include "work.h"

static void descend(long depth)
{
#pragma pomp inst begin(level)
	if (depth > 1)
		descend(depth - 1);
	touch_pages(1);
#pragma pomp inst end(level)
}

int main(int argc, char **argv)
{
	for (long step = argc == 3 ? atol(argv[1]) : 0; step > 0; step--)
		descend(atol(argv[2]));
	return 0;
}
