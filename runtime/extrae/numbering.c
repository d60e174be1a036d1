/* The runtime's functions are called only from its own calls of the interface: elsewhere it may not be ready. */
#include "runtime/extrae/numbering.h"

#include <unistd.h>

#include "runtime/core/process/job.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/say.h"
#include "runtime/extrae/include/extrae.h"

enum { MOST_THREADS = 4096 };

typedef unsigned number_function(void);

_Atomic bool numbering_is_given;

static number_function *_Atomic thread_id, *_Atomic thread_count, *_Atomic task_id, *_Atomic task_count;
static _Atomic bool task_is_numbered, has_workers;
static _Atomic unsigned main_id, announced_threads;

/* By a thread's ID: a definition whose label is its name, or 0. */
static _Atomic uint32_t names[MOST_THREADS];

/* The main thread has the first row whatever its ID, and the others follow in the order of theirs. */
static uint32_t order_of(unsigned id)
{
	return id == main_id ? ORDER_MAIN : id < main_id ? id + 1 : id;
}

static void name_row(const struct thread *row, unsigned id)
{
	if (names[id])
		thread_label(row, definition_of(names[id])->label);
}

static void place_thread(unsigned id)
{
	bool is_main = gettid() == getpid(), is_numbered = id < MOST_THREADS && (is_main || id != main_id);
	if (is_main)
		main_id = id;
	uint32_t order = is_main || is_numbered ? order_of(id) : ORDER_OTHER;
	struct thread *thread = thread_acquire_as(order);
	if (!thread)
		return;
	thread->slot.order = order;
	if (is_numbered)
		name_row(thread, id);
	thread_release(thread);
}

static void announce_threads(void)
{
	number_function *count = thread_count;
	unsigned threads = count ? count() : 0;
	if (threads > announced_threads && threads <= MOST_THREADS)
		announced_threads = threads;
}

static void place_task(void)
{
	unsigned id = task_id(), count = task_count();
	if (id >= count || count > PARAVER_MAX_ROWS)
		say_once("tasks", "the program numbers this process as task %u of %u; it is traced by itself.", id,
		         count);
	else if (count > 1)
		job_number(id, count);
}

void numbering_follow(void)
{
	static THREAD_LOCAL bool is_asking;
	static THREAD_LOCAL uint64_t placed; /* the ID that the row has, plus 1 */
	if (is_asking || !recording_includes(RECORD_USER))
		return;
	is_asking = true;
	number_function *ask = thread_id;
	uint64_t wanted = ask ? 1ULL + ask() : 0;
	if (wanted && wanted != placed) {
		placed = wanted;
		place_thread((unsigned)(wanted - 1));
		announce_threads();
	}
	if (UNLIKELY(!task_is_numbered) && task_id && task_count && !atomic_exchange(&task_is_numbered, true))
		place_task();
	is_asking = false;
}

#define SETTER(name, variable)                    \
	void name(unsigned (*function)(void))     \
	{                                         \
		variable = function;              \
		numbering_is_given |= !!function; \
	}

SETTER(Extrae_set_threadid_function, thread_id)
SETTER(Extrae_set_numthreads_function, thread_count)
SETTER(Extrae_set_taskid_function, task_id)
SETTER(Extrae_set_numtasks_function, task_count)

/* Without the runtime's numbering, threads have OpenMP's numbers or else count in the order of their first events. */
static const struct thread *find_row(unsigned id)
{
	const struct thread *by_age = NULL;
	FOR_EACH_ROW (row) {
		if (row->slot.order == order_of(id))
			return row;
		if (!thread_id && row->row == id && row->slot.order == ORDER_OTHER)
			by_age = row;
	}
	return by_age;
}

void Extrae_set_thread_name(unsigned thread, const char *name)
{
	struct thread *self = name && *name && thread < MOST_THREADS ? numbering_acquire() : NULL;
	if (!self)
		return;
	names[thread] = definition_id(&(struct definition){.label = name});
	const struct thread *row = find_row(thread);
	if (row)
		name_row(row, thread);
	thread_release(self);
}

void numbering_mark_worker(struct thread *row, uint64_t ticks)
{
	has_workers = true;
	thread_mark(row, 0, ticks);
	thread_value(row, TYPE_RUNTIME_WORKER, 1);
}

/* A worker that never got a task is part of the run too. */
static const struct thread *open_idle_row(unsigned id)
{
	struct thread *row = thread_open_idle(order_of(id));
	if (row && has_workers)
		numbering_mark_worker(row, this_process.id.start.ticks);
	return row;
}

static void finish(void)
{
	for (unsigned id = 0; id < MOST_THREADS; id++) {
		struct thread *self = id < announced_threads || names[id] ? thread_acquire() : NULL;
		if (!self)
			continue;
		const struct thread *row = find_row(id);
		if (!row && id < announced_threads)
			row = open_idle_row(id);
		if (row)
			name_row(row, id);
		thread_release(self);
	}
}

OBSERVER(.finish = finish)
