/* work.h, for Fortran. */
#include "work.h"

void touch(int pages)
{
	touch_pages(pages);
}

void burn(int ms)
{
	BURN_MS(ms);
}
