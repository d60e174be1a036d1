/* kmp_parallel.c: what gomp_parallel.c does, for a construct that Clang compiled. */
#include <stdarg.h>

#include "pomp2/include/tracecc/hooks.h"

/* Each further argument is the size of a pointer. */
typedef void region_function(int32_t *thread, int32_t *number, ...);

typedef void fork_function(void *place, int32_t count, region_function *run, ...);
fork_function __kmpc_fork_call, __kmpc_fork_teams, tracecc___kmpc_fork_call, tracecc___kmpc_fork_teams;
int __kmp_invoke_microtask(region_function *run, int thread, int number, int count, void **arguments, void **frame);
int omp_get_team_num(void);

/* C cannot forward a variable argument list, so every region of the file is called through this, whole or not. */
struct kmp_member_call {
	region_function *run;
	int32_t count;
	void **arguments;
	int64_t team;
	void **region; /* of a league's construct */
};

static void invoke(const int32_t *thread, const int32_t *number, const struct kmp_member_call *call)
{
	void *frame = 0;
	__kmp_invoke_microtask(call->run, *thread, *number, call->count, call->arguments, &frame);
}

static void run_member(const int32_t *thread, const int32_t *number, const struct kmp_member_call *call)
{
	if (call->team)
		tracecc_whole_member_begin(call->team);
	invoke(thread, number, call);
	if (call->team)
		tracecc_whole_member_end(call->team);
}

/* The first team's thread has already called the construct's hooks. Each other team's thread calls them here. */
static void run_team(const int32_t *thread, const int32_t *number, const struct kmp_member_call *call)
{
	int64_t team = call->region && omp_get_team_num() ? tracecc_whole_team_begin(call->region) : 0;
	invoke(thread, number, call);
	if (team)
		tracecc_whole_team_end(team);
}

#define TAKE_ARGUMENTS(arguments, count, last)         \
	void *arguments[(count) + 1];                  \
	va_list list;                                  \
	va_start(list, last);                          \
	for (int32_t i = 0; i < (count); i++)          \
		(arguments)[i] = va_arg(list, void *); \
	va_end(list)

void tracecc___kmpc_fork_call(void *place, int32_t count, region_function *run, ...)
{
	TAKE_ARGUMENTS(arguments, count, run);
	struct kmp_member_call call = {run, count, arguments, tracecc_whole_claim(), 0};
	__kmpc_fork_call(place, 1, (region_function *)(void (*)(void))run_member, &call);
	tracecc_whole_release(call.team);
}

void tracecc___kmpc_fork_teams(void *place, int32_t count, region_function *run, ...)
{
	TAKE_ARGUMENTS(arguments, count, run);
	struct kmp_member_call call = {run, count, arguments, 0, tracecc_whole_region()};
	__kmpc_fork_teams(place, 1, (region_function *)(void (*)(void))run_team, &call);
}
