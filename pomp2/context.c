#include "pomp2/context.h"

#include <errno.h>
#include <stdlib.h>

/* A bookmark is an untied task's address, or 0, above a depth: that within the task, or that of the row. */
enum { DEPTH_BITS = 20, ADDRESS_SHIFT = 4, SAVED_FRAMES = 57 };

/* Never freed, since a row that the task has left may still look at it. */
struct untied {
	_Atomic uint64_t visit; /* rises whenever the task moves or ends */
	struct untied *next_free;
	struct row_tasks *home;
	uint32_t frame_count, frames[SAVED_FRAMES];
};

/* An untied task with frames on a row, from `depth` up. It has moved on if its visit is another by now. */
struct guest {
	struct untied *task;
	uint64_t visit;
	uint32_t depth;
	uint32_t task_frames; /* how many it left there when it was last suspended */
};

struct row_tasks {
	struct guest *guests;
	size_t guest_count, guest_capacity;
	struct untied *free, *_Atomic returned; /* the second list takes tasks that ended on other rows */
};

static struct row_tasks *rows[PARAVER_MAX_ROWS];

/* The untied task that the thread runs, which is its row's last guest, or NULL. */
static THREAD_LOCAL struct untied *current;

static void *grow(void *memory, size_t bytes)
{
	int error = errno;
	memory = realloc(memory, bytes);
	errno = error;
	return memory;
}

static struct row_tasks *tasks_of(const struct thread *thread)
{
	if (!rows[thread->row] && (rows[thread->row] = grow(NULL, sizeof **rows)))
		*rows[thread->row] = (struct row_tasks){0};
	return rows[thread->row];
}

static struct untied *new_task(struct row_tasks *row)
{
	struct untied *task = row->free ? row->free : atomic_exchange(&row->returned, NULL);
	if (task)
		row->free = task->next_free;
	else if ((task = grow(NULL, sizeof *task)))
		*task = (struct untied){.home = row};
	return task;
}

static void free_task(struct row_tasks *row, struct untied *task)
{
	atomic_store_explicit(&task->visit, task->visit + 1, memory_order_relaxed);
	if (task->home == row) {
		task->next_free = row->free;
		row->free = task;
		return;
	}
	task->next_free = task->home->returned;
	while (!atomic_compare_exchange_weak(&task->home->returned, &task->next_free, task))
		continue;
}

static struct untied *host(struct row_tasks *row, struct untied *task, uint32_t depth)
{
	if (row->guest_count == row->guest_capacity) {
		struct guest *guests = grow(row->guests, (2 * row->guest_capacity + 16) * sizeof *guests);
		if (!guests)
			return NULL;
		row->guests = guests;
		row->guest_capacity = 2 * row->guest_capacity + 16;
	}
	row->guests[row->guest_count++] = (struct guest){task, task->visit, depth, 0};
	return task;
}

/* Forgets the guests whose frames were closed. */
static void forget_closed(struct row_tasks *row, uint32_t depth)
{
	while (row && row->guest_count && row->guests[row->guest_count - 1].depth >= depth)
		row->guest_count--;
}

/* Closes the frames of the guests on top that have gone elsewhere. */
static void see_off(struct thread *thread, struct row_tasks *row, uint64_t ticks)
{
	forget_closed(row, thread->depth);
	for (const struct guest *guest; row && row->guest_count; row->guest_count--) {
		guest = &row->guests[row->guest_count - 1];
		if (guest->visit == guest->task->visit || guest->depth + guest->task_frames != thread->depth)
			break;
		thread_unwind(thread, guest->depth, ticks);
	}
}

int64_t context_suspend(struct thread *thread)
{
	struct untied *task = current;
	if (!task)
		return thread->depth + 1 < 1 << DEPTH_BITS ? thread->depth + 1 : 0;
	struct row_tasks *row = rows[thread->row];
	struct guest *guest = &row->guests[row->guest_count - 1];
	uint32_t count = thread->depth > guest->depth ? thread->depth - guest->depth : 0;
	guest->task_frames = count + 1;
	task->frame_count = count < SAVED_FRAMES ? count : SAVED_FRAMES;
	memcpy(task->frames, thread->frames + guest->depth, task->frame_count * sizeof *task->frames);
	return (int64_t)((uintptr_t)task >> ADDRESS_SHIFT << DEPTH_BITS | ((count + 1) & ((1 << DEPTH_BITS) - 1)));
}

static void resume_untied(struct thread *thread, struct untied *task, uint32_t depth, uint64_t ticks)
{
	struct row_tasks *row = tasks_of(thread);
	forget_closed(row, thread->depth);
	for (size_t i = row ? row->guest_count : 0; i--;) {
		if (row->guests[i].task == task && row->guests[i].visit == task->visit) {
			thread_unwind(thread, row->guests[i].depth + depth, ticks);
			row->guest_count = i + 1;
			current = task;
			return;
		}
	}

	task->visit++;
	see_off(thread, row, ticks);
	current = row ? host(row, task, thread->depth) : NULL;
	for (uint32_t i = 0; i < depth && i < task->frame_count; i++)
		ticks = thread_enter(thread, task->frames[i], ticks);
}

void context_resume(struct thread *thread, int64_t bookmark, uint64_t ticks)
{
	struct untied *task = (struct untied *)((uintptr_t)bookmark >> DEPTH_BITS << ADDRESS_SHIFT);
	uint32_t depth = ((uint32_t)bookmark & ((1 << DEPTH_BITS) - 1)) - 1;
	current = NULL;
	if (task)
		resume_untied(thread, task, depth, ticks);
	else
		thread_unwind(thread, depth, ticks);
}

void context_begin_task(struct thread *thread, bool untied, uint64_t ticks)
{
	struct row_tasks *row = untied ? tasks_of(thread) : rows[thread->row];
	see_off(thread, row, ticks);
	struct untied *task = untied && row ? new_task(row) : NULL;
	current = task ? host(row, task, thread->depth) : NULL;
	if (task && !current)
		free_task(row, task);
}

void context_end_task(struct thread *thread)
{
	if (current)
		free_task(rows[thread->row], current);
	current = NULL;
}
