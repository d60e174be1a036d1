/* constructs.c: the entry points that run none of the program's functions: worksharing, waits and locks. */
#include "runtime/openmp/gomp/entry.h"
#include "runtime/openmp/model/lock.h"
#include "runtime/openmp/model/task.h"

intptr_t gomp_open(GOMP_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	openmp_construct_open(gate->construct, gomp_call_site());
	return gate->callees.real(GOMP_ARGUMENTS);
}

intptr_t gomp_close(GOMP_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	openmp_construct_close(gate->construct);
	return gate->callees.real(GOMP_ARGUMENTS);
}

/* No call marks the end of its block, so the frame holds only the choice of a thread. */
intptr_t gomp_single(GOMP_PARAMETERS)
{
	intptr_t result = gomp_open(GOMP_ARGUMENTS);
	openmp_construct_close(OPENMP_SINGLE);
	return result;
}

intptr_t gomp_wait(GOMP_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	int64_t point = openmp_task_suspend_at(gate->construct, gomp_call_site());
	if (!point)
		return gate->callees.real(GOMP_ARGUMENTS);
	intptr_t result = gate->callees.real(GOMP_ARGUMENTS);
	openmp_task_resume(point);
	return result;
}

long gomp_barrier(REGISTER_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	int64_t point = openmp_task_suspend_at(gate->construct, gomp_call_site());
	long result = gomp_real_stub(gate)(REGISTER_ARGUMENTS);
	if (point)
		openmp_task_resume(point);
	openmp_construct_close(OPENMP_LOOP);
	return result;
}

intptr_t gomp_taskgroup_end(GOMP_PARAMETERS)
{
	intptr_t result = gomp_wait(GOMP_ARGUMENTS);
	openmp_construct_close(OPENMP_TASKGROUP);
	return result;
}

/* A named critical section's argument is the address of its lock. */
long gomp_acquire(REGISTER_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	uint32_t acquiring = openmp_lock_acquiring_at(gate->construct, gomp_call_site());
	if (!acquiring)
		return gomp_real_stub(gate)(REGISTER_ARGUMENTS);
	gomp_real_stub(gate)(REGISTER_ARGUMENTS);
	openmp_lock_acquired_at(gate->construct, acquiring, (const void *)a);
	return 0;
}

long gomp_release(REGISTER_PARAMETERS)
{
	const struct gomp_gate *gate = gomp_arrival.gate;
	if (!openmp_lock_releasing_at(gate->construct))
		return gomp_real_stub(gate)(REGISTER_ARGUMENTS);
	gomp_real_stub(gate)(REGISTER_ARGUMENTS);
	openmp_lock_released(gate->construct);
	return 0;
}

static openmp_lock_routine *real_routine(void)
{
	return (openmp_lock_routine *)(void (*)(void))gomp_arrival.gate->callees.real;
}

long gomp_set(REGISTER_PARAMETERS)
{
	GOMP_IGNORE_ARGUMENTS;
	openmp_lock_set(real_routine(), gomp_arrival.gate->callees.test, (void *)a, gomp_call_site());
	return 0;
}

long gomp_test(REGISTER_PARAMETERS)
{
	GOMP_IGNORE_ARGUMENTS;
	return openmp_lock_test(real_routine(), (void *)a);
}

long gomp_unset(REGISTER_PARAMETERS)
{
	GOMP_IGNORE_ARGUMENTS;
	openmp_lock_unset(real_routine(), (void *)a);
	return 0;
}
