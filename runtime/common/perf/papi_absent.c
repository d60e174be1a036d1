/* papi_absent.c: papi.h for a build without PAPI. No counter is found, so none is ever started. */
#include "runtime/common/perf/papi.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const char absent[] = "this Tracecc was built without PAPI, and the kernel has no event of that name";

const char *papi_look_up(struct counter *counter)
{
	return absent;
}

bool papi_is_uncore(const struct counter *counter)
{
	return false;
}

const char *papi_encode(const struct counter *counter, struct perf_event_attr *attributes, size_t size)
{
	return absent;
}

const char *papi_start(const struct counter *counters, size_t count, int *event_set, size_t *added)
{
	return absent;
}

int papi_read(int event_set, long long *values)
{
	return -1;
}

void papi_stop(int event_set)
{
}

void papi_leave(void)
{
}
