/* Spends three quarters of its CPU time in one function and a quarter in another, and has no event. */
#include "work.h"

static __attribute__((noinline)) void heavy(void)
{
	BURN_MS(15); /* mark: heavy */
}

static __attribute__((noinline)) void light(void)
{
	BURN_MS(5);
}

static __attribute__((noinline)) void faulty(void)
{
	touch_pages(500);
}

int main(void)
{
	for (int i = 0; i < 20; i++) {
		heavy();
		light();
		faulty();
	}
	return 0;
}
