/* kmp_parallel.c: what gomp_parallel.c does, for a construct that Clang compiled. */
#include <stdarg.h>

#include "pomp2/include/tracecc/hooks.h"

/* Each further argument is the size of a pointer. */
typedef void region_function(int32_t *thread, int32_t *number, ...);

void __kmpc_fork_call(void *place, int32_t count, region_function *run, ...),
	tracecc___kmpc_fork_call(void *place, int32_t count, region_function *run, ...);
int __kmp_invoke_microtask(region_function *run, int thread, int number, int count, void **arguments, void **frame);

struct member_call {
	region_function *run;
	int32_t count;
	void **arguments;
	int64_t team;
};

static void run_member(const int32_t *thread, const int32_t *number, const struct member_call *call)
{
	void *frame = 0;
	if (call->team)
		tracecc_whole_member_begin(call->team);
	__kmp_invoke_microtask(call->run, *thread, *number, call->count, call->arguments, &frame);
	if (call->team)
		tracecc_whole_member_end(call->team);
}

/* C cannot pass a variable list on, so the file's other regions go through run_member too. */
void tracecc___kmpc_fork_call(void *place, int32_t count, region_function *run, ...)
{
	void *arguments[count + 1];
	va_list list;
	va_start(list, run);
	for (int32_t i = 0; i < count; i++)
		arguments[i] = va_arg(list, void *);
	va_end(list);
	struct member_call call = {run, count, arguments, tracecc_whole_claim()};
	__kmpc_fork_call(place, 1, (region_function *)(void (*)(void))run_member, &call);
	tracecc_whole_release(call.team);
}
