/* Plays an OpenMP library to the model. Once its construct is summarised, a task waits 100 ms for a child in each of the
 * ways that no theft announces beforehand. It is busy for 100 ms before each. */
#include <pthread.h>
#include <unistd.h>

#include "runtime/openmp/model/task.h"

enum { LONG_US = 100000, MOST_ROUNDS = 1000000 };

static uint32_t hot, other, taskwait;

static int64_t create(uint32_t body)
{
	int64_t identifier, point;
	openmp_task_create(body, &identifier, &point);
	openmp_task_resume(point);
	return identifier;
}

static void run(uint32_t body, int64_t identifier, useconds_t length)
{
	openmp_task_begin(body, identifier, OPENMP_TASK_STAYS);
	if (length)
		usleep(length);
	openmp_task_end(body, OPENMP_TASK_STAYS);
}

static void *steal(void *identifier)
{
	run(*(int64_t *)identifier < 0 ? hot : other, *(int64_t *)identifier, LONG_US);
	return NULL;
}

/* The theft comes after the wait has begun, and after the waiting thread has run `own`, if that is not 0. */
static void wait_for_thief(int64_t stolen, int64_t own)
{
	usleep(LONG_US);
	int64_t point = openmp_task_wait(taskwait);
	if (own)
		run(hot, own, 0);
	pthread_t thief;
	pthread_create(&thief, NULL, steal, &stolen);
	pthread_join(thief, NULL);
	openmp_task_resume(point);
}

/* Returns whether the child was folded. */
static bool wait_for_own(void)
{
	int64_t child = create(hot), point = openmp_task_wait(taskwait);
	run(hot, child, 0);
	openmp_task_resume(point);
	return child < 0;
}

int main(void)
{
	struct thread *thread = thread_acquire();
	hot = openmp_construct_define(OPENMP_TASK, (struct openmp_location){NULL, "main", "a.c", 1});
	other = openmp_construct_define(OPENMP_TASK, (struct openmp_location){NULL, "main", "a.c", 2});
	taskwait = openmp_construct_define(OPENMP_TASKWAIT, (struct openmp_location){NULL, "main", "a.c", 3});
	thread_release(thread);

	bool is_folded = false;
	for (int round = 0; round < MOST_ROUNDS && !is_folded; round++) {
		openmp_task_begin(hot, create(hot), OPENMP_TASK_STAYS);
		is_folded = wait_for_own();
		openmp_task_end(hot, OPENMP_TASK_STAYS);
	}
	openmp_task_begin(hot, create(hot), OPENMP_TASK_STAYS);
	wait_for_own();
	wait_for_thief(create(hot), 0);
	wait_for_thief(create(hot), create(hot));
	wait_for_thief(create(other), 0);
	openmp_task_end(hot, OPENMP_TASK_STAYS);
	return !is_folded;
}
