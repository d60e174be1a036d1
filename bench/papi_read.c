/* A bare PAPI_read: the yardstick for a reading of counters.
 * usage: papi_read READS COUNTER... */
#include <papi.h>
#include <stdlib.h>

#include "timing.h"

int main(int argc, char **argv)
{
	int set = PAPI_NULL;
	long long values[16];
	if (argc < 3 || argc > 18 || PAPI_library_init(PAPI_VER_CURRENT) < 0 || PAPI_create_eventset(&set) != PAPI_OK)
		return 1;
	for (int i = 2; i < argc; i++)
		if (PAPI_add_named_event(set, argv[i]) != PAPI_OK)
			return 1;
	if (PAPI_start(set) != PAPI_OK)
		return 1;

	long reads = atol(argv[1]);
	double start = now_ns();
	for (long i = 0; i < reads; i++)
		PAPI_read(set, values);
	report("read", reads, now_ns() - start);
	return 0;
}
