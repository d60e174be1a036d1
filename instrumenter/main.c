/* main.c: compiled once for each wrapper, so that a link or a copy under another name behaves the same. */
#include "instrumenter/driver/driver.h"

int main(int argc, char **argv)
{
	(void)argc;
	g_set_prgname(WRAPPER_NAME);
	return driver_run(WRAPPER_LANGUAGE, argv + 1);
}
