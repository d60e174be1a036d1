/* gomp_parallel.c: shows the threads of a combined construct that GCC compiled whole. The source has no place for their
 * hooks, so the wrappers rename the calls that start a team in the object of a file that has such a construct. */
#include "pomp2/include/tracecc/hooks.h"

typedef void region_function(void *data);

/* Replaces the program's own data. Its first field is where GOMP_parallel_reductions expects it in that data. */
struct gomp_member_call {
	void *reductions;
	region_function *run;
	void *data;
	int64_t team;
};

static void run_member(void *data)
{
	const struct gomp_member_call *call = data;
	tracecc_whole_member_begin(call->team);
	call->run(call->data);
	tracecc_whole_member_end(call->team);
}

/* Defines tracecc_NAME, which stands for the library's NAME. The parameters are those after `threads`. */
#define ENTRY(name, parameters, arguments)                                                        \
	void name(region_function *, void *, unsigned, parameters),                               \
		tracecc_##name(region_function *, void *, unsigned, parameters);                  \
	void tracecc_##name(region_function *run, void *data, unsigned threads, parameters)       \
	{                                                                                         \
		struct gomp_member_call call = {0, run, data, tracecc_whole_claim()};             \
		name(call.team ? run_member : run, call.team ? &call : data, threads, arguments); \
		tracecc_whole_release(call.team);                                                 \
	}
#define LIST(...) __VA_ARGS__
#define CHUNKED_LOOP(name)                                                             \
	ENTRY(name, LIST(long start, long end, long step, long chunk, unsigned flags), \
	      LIST(start, end, step, chunk, flags))
#define RUNTIME_LOOP(name) \
	ENTRY(name, LIST(long start, long end, long step, unsigned flags), LIST(start, end, step, flags))

ENTRY(GOMP_parallel, unsigned flags, flags)
ENTRY(GOMP_parallel_sections, LIST(unsigned count, unsigned flags), LIST(count, flags))
CHUNKED_LOOP(GOMP_parallel_loop_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_guided)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
RUNTIME_LOOP(GOMP_parallel_loop_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
RUNTIME_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)
CHUNKED_LOOP(GOMP_parallel_loop_static)

unsigned GOMP_parallel_reductions(region_function *, void *, unsigned, unsigned),
	tracecc_GOMP_parallel_reductions(region_function *, void *, unsigned, unsigned);

unsigned tracecc_GOMP_parallel_reductions(region_function *run, void *data, unsigned threads, unsigned flags)
{
	struct gomp_member_call call = {*(void **)data, run, data, tracecc_whole_claim()};
	threads = GOMP_parallel_reductions(call.team ? run_member : run, call.team ? &call : data, threads, flags);
	tracecc_whole_release(call.team);
	return threads;
}
