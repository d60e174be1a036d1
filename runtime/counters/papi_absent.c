/* papi_absent.c: papi.h for a build without PAPI. No counter is found, so none is ever started. */
#include "runtime/counters/papi.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const char absent[] = "this Tracecc was built without PAPI, and the kernel has no event of that name";

#define STUB(result_type, name, parameters, result) \
	result_type name parameters                 \
	{                                           \
		return result;                      \
	}

STUB(const char *, papi_look_up, (struct counter * counter), absent)
STUB(bool, papi_is_uncore, (const struct counter *counter), false)
STUB(const char *, papi_encode, (const struct counter *counter, struct perf_event_attr *out, size_t size), absent)
STUB(const char *, papi_start, (const struct counter *counters, size_t count, int *event_set, size_t *added), absent)
STUB(int, papi_read, (int event_set, long long *values), -1)
STUB(void, papi_stop, (int event_set), )
STUB(void, papi_leave, (void), )
