/* Regions with known counts, on two threads. It is C++ too. */
#include <opari2/pomp2_user_lib.h>

#include "work.h"

int main(void)
{
	touch_pages(700);
#pragma omp parallel num_threads(2)
	{
#pragma pomp inst begin(touch)
		touch_pages(1000);
#pragma pomp inst begin(inner)
		touch_pages(300);
#pragma pomp inst end(inner)
#pragma pomp inst end(touch)
#pragma omp barrier
#pragma omp master
		{
#pragma pomp inst begin(burn)
			BURN_MS(40);
#pragma pomp inst end(burn)
		}
	}
	POMP2_Off();
	touch_pages(5000);
	POMP2_On();
	touch_pages(200);
	return 0;
}
