/* A small work-stealing runtime that reports through Extrae's interface. Tasks are fibers, which yield and then go to
 * the next worker's queue, from which any worker may steal them.
 *
 * usage: stealing STYLE TASKS
 * STYLE says who reports a switch: the "scheduler", around it, or the "task", on its own stack. */
#include <extrae.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracecc.h>
#include <ucontext.h>

enum { WORKERS = 3, IDLE_WORKERS = 1, YIELDS = 2, STACK_BYTES = 1 << 17 };
enum { TASK_ID = 9000, PHASE = 9001, FUNCTION = 9010, LINE = 9011, SPAWN_TAG = 7 };

struct task {
	ucontext_t context, *scheduler;
	struct task *next;
	unsigned id;
	bool is_done;
};

static struct task *queues[WORKERS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic unsigned unfinished;
static _Thread_local unsigned worker;
static bool task_reports;

static unsigned worker_id(void)
{
	return worker;
}

static unsigned worker_count(void)
{
	return WORKERS + IDLE_WORKERS;
}

static void put(unsigned queue, struct task *task)
{
	pthread_mutex_lock(&lock);
	task->next = queues[queue];
	queues[queue] = task;
	pthread_mutex_unlock(&lock);
}

/* A task that has yielded never goes on where it was, so that each does move. */
static struct task *take(const ucontext_t *scheduler)
{
	struct task *task = NULL;
	pthread_mutex_lock(&lock);
	for (unsigned i = 0; !task && i < WORKERS; i++) {
		struct task **queue = &queues[(worker + i) % WORKERS];
		if (*queue && (*queue)->scheduler != scheduler && (i == 0 || (*queue)->id > WORKERS)) {
			task = *queue;
			*queue = task->next;
		}
	}
	pthread_mutex_unlock(&lock);
	return task;
}

static void report_spawn(extrae_user_communication_types_t end, unsigned id)
{
	extrae_user_communication_t message;
	Extrae_init_UserCommunication(&message);
	message.type = end;
	message.partner = EXTRAE_COMM_PARTNER_MYSELF;
	message.tag = SPAWN_TAG;
	message.id = message.size = id;
	extrae_combined_events_t events;
	Extrae_init_CombinedEvents(&events);
	events.nEvents = end == EXTRAE_USER_RECV;
	events.Types = &(extrae_type_t){TASK_ID};
	events.Values = &(extrae_value_t){id};
	events.nCommunications = 1;
	events.Communications = &message;
	Extrae_emit_CombinedEvents(&events);
}

static void yield(struct task *task)
{
	if (task_reports)
		Extrae_suspend_virtual_thread();
	swapcontext(&task->context, task->scheduler);
	if (task_reports)
		Extrae_resume_virtual_thread(task->id);
}

static void even(struct task *task)
{
	for (int i = 0; i < YIELDS; i++)
		yield(task);
}

static void odd(struct task *task)
{
	Extrae_event(PHASE, 1);
	tracecc_begin("inner");
	yield(task);
	Extrae_event(PHASE, 2);
	yield(task);
	Extrae_event(PHASE, 0);
	tracecc_end("inner");
	Extrae_event(PHASE, 0);
}

static void run_task(struct task *task)
{
	void (*body)(struct task *) = task->id % 2 ? odd : even;
	if (task_reports)
		Extrae_resume_virtual_thread(task->id);
	report_spawn(EXTRAE_USER_RECV, task->id);
	Extrae_event(LINE, (extrae_value_t)body);
	body(task);
	Extrae_nevent(2, (extrae_type_t[]){LINE, TASK_ID}, (extrae_value_t[]){0, 0});
	task->is_done = true;
	yield(task);
}

static void *work(void *id)
{
	worker = (unsigned)(size_t)id;
	ucontext_t scheduler;
	while (unfinished) {
		struct task *task = take(&scheduler);
		if (!task) {
			sched_yield();
			continue;
		}
		task->scheduler = &scheduler;
		if (!task_reports)
			Extrae_resume_virtual_thread(task->id);
		swapcontext(&scheduler, &task->context);
		if (!task_reports)
			Extrae_suspend_virtual_thread();
		if (task->is_done)
			unfinished--;
		else
			put((worker + 1) % WORKERS, task);
	}
	return NULL;
}

static void spawn(struct task *task, unsigned id, char *stack)
{
	task->id = id;
	getcontext(&task->context);
	task->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
	makecontext(&task->context, (void (*)(void))run_task, 1, task);
	report_spawn(EXTRAE_USER_SEND, id);
	put(id % WORKERS, task);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	task_reports = strcmp(argv[1], "task") == 0;
	unsigned count = (unsigned)strtoul(argv[2], NULL, 10);
	unfinished = count;

	Extrae_set_threadid_function(worker_id);
	Extrae_set_numthreads_function(worker_count);
	Extrae_init();
	Extrae_change_num_threads(worker_count());
	Extrae_register_stacked_type(TASK_ID);
	Extrae_register_stacked_type(PHASE);
	Extrae_register_stacked_type(LINE);
	Extrae_register_codelocation_type(FUNCTION, LINE, "Task function", "Task line");
	Extrae_register_function_address((void *)even, "even task", "tasks.c", 12);
	for (unsigned i = 0; i < worker_count(); i++) {
		char name[32];
		snprintf(name, sizeof name, "worker %u", i);
		Extrae_set_thread_name(i, name);
	}

	struct task *tasks = calloc(count, sizeof *tasks);
	char *stacks = malloc((size_t)count * STACK_BYTES);
	for (unsigned i = 0; i < count; i++)
		spawn(&tasks[i], i + 1, stacks + (size_t)i * STACK_BYTES);
	pthread_t threads[WORKERS];
	for (size_t i = WORKERS - 1; i; i--)
		pthread_create(&threads[i], NULL, work, (void *)i);
	work(NULL);
	for (size_t i = 1; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
	Extrae_fini();
	free(stacks);
	free(tasks);
	return 0;
}
