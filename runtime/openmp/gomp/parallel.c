/* parallel.c: the entry points that start a team. Their first two arguments are the region's function and its data. Each
 * member runs one of our functions instead, with the team's handle as its data. */
#include "runtime/openmp/gomp/entry.h"
#include "runtime/openmp/model/team.h"

static const struct openmp_team_plan *begin_member(int64_t team)
{
	const struct openmp_team_plan *plan = openmp_team_plan(team);
	const struct gomp_callees *library = plan->call.context;
	uint32_t number = (uint32_t)library->thread_number();
	openmp_team_begin_planned(team, number, number ? 0 : (uint32_t)library->team_size());
	return plan;
}

static GOMP_CALLS_PROGRAM void run_member(int64_t team)
{
	const struct openmp_team_plan *plan = begin_member(team);
	plan->call.run(plan->call.data);
	openmp_team_end_member(plan->body, true);
}

static int64_t fork_team(const struct gomp_gate *gate, intptr_t run, intptr_t data)
{
	return openmp_team_fork_at(gate->construct, (const void *)run,
	                           (struct openmp_team_call){(void (*)(void *))run, (void *)data, &gate->callees});
}

/* The later arguments are the number of threads, and flags. */
long gomp_region(REGISTER_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	int64_t team = fork_team(gate, a, b);
	if (team) {
		a = (intptr_t)run_member;
		b = team;
	}
	gomp_real_stub(gate)(REGISTER_ARGUMENTS);
	openmp_team_join(team);
	return 0;
}

intptr_t gomp_parallel(GOMP_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	int64_t team = fork_team(gate, a, b);
	if (!team)
		return gate->callees.real(GOMP_ARGUMENTS);
	intptr_t result = gate->callees.real((intptr_t)run_member, team, GOMP_LATER_ARGUMENTS);
	openmp_team_join(team);
	return result;
}

/* libgomp itself reads the first word of this entry's data. */
struct reducing_team {
	void *reductions;
	int64_t team;
};

static void run_reducing_member(const struct reducing_team *data)
{
	run_member(data->team);
}

intptr_t gomp_parallel_with_reductions(GOMP_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	struct reducing_team data = {*(void **)b, fork_team(gate, a, b)};
	if (!data.team)
		return gate->callees.real(GOMP_ARGUMENTS);
	intptr_t result = gate->callees.real((intptr_t)run_reducing_member, (intptr_t)&data, GOMP_LATER_ARGUMENTS);
	openmp_team_join(data.team);
	return result;
}

/* Between these two, the program itself calls the region's function on the primary thread. Bit N of this tells whether
 * the Nth newest such region is recorded. */
static THREAD_LOCAL uint64_t started;

intptr_t gomp_parallel_start(GOMP_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	int64_t team = fork_team(gate, a, b);
	started = started << 1 | (team != 0);
	if (!team)
		return gate->callees.real(GOMP_ARGUMENTS);
	gate->callees.real((intptr_t)run_member, team, GOMP_LATER_ARGUMENTS);
	begin_member(team);
	return 0;
}

intptr_t gomp_parallel_end(GOMP_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	int64_t team = started & 1 ? openmp_team_innermost() : 0;
	started >>= 1;
	if (team)
		openmp_team_end_member(openmp_team_plan(team)->body, true);
	gate->callees.real(GOMP_ARGUMENTS);
	openmp_team_join(team);
	return 0;
}
