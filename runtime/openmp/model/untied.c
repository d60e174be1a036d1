#include "runtime/openmp/model/untied.h"

#include <errno.h>

#include "base/array.h"

enum { ADDRESS_SHIFT = 4 /* malloc aligns to 16 bytes */, SAVED_FRAMES = 57 };

/* It is reused but never freed, since a row that the task has left may still read its version. */
struct untied_task {
	_Atomic uint64_t version; /* rises whenever the task moves or ends */
	struct untied_task *next_free;
	struct untied_row *home;                    /* the row that allocated it */
	uint32_t frame_count, frames[SAVED_FRAMES]; /* when it was last suspended */
};

/* The frames that an untied task has on a row. They are stale once the task has another version. */
struct untied_segment {
	struct untied_task *task;
	uint64_t version;
	uint32_t depth;       /* of the first frame */
	uint32_t frame_count; /* when the task was last suspended, with the scheduling point's frame */
};

/* By row, for the same reason as the teams in team.c. Each has a cache line of its own. */
static struct untied_row {
	ARRAY(struct untied_segment) segments; /* oldest first; the last is the current task's, if that is untied */
	struct untied_task *free;
	struct untied_task *_Atomic returned; /* a second free list, for tasks that ended on other rows */
} __attribute__((aligned(64))) rows[PARAVER_MAX_ROWS];

THREAD_LOCAL struct untied_task *untied_current;
THREAD_LOCAL bool untied_were_seen;

static struct untied_task *new_task(struct untied_row *row)
{
	struct untied_task *task = row->free ? row->free : atomic_exchange(&row->returned, NULL);
	if (task) {
		row->free = task->next_free;
		return task;
	}
	int error = errno;
	if ((task = malloc(sizeof *task)))
		*task = (struct untied_task){.home = row};
	errno = error;
	return task;
}

static void free_task(struct untied_row *row, struct untied_task *task)
{
	atomic_store_explicit(&task->version, task->version + 1, memory_order_relaxed);
	if (task->home == row) {
		task->next_free = row->free;
		row->free = task;
		return;
	}
	task->next_free = task->home->returned;
	while (!atomic_compare_exchange_weak(&task->home->returned, &task->next_free, task))
		continue;
}

static __attribute__((noinline)) bool grow_segments(struct untied_row *row)
{
	int error = errno;
	bool grown = ARRAY_RESERVE(NULL, row->segments, row->segments.count + 1);
	errno = error;
	return grown;
}

/* Returns the task, or NULL if there is no memory. */
static struct untied_task *add_segment(struct untied_row *row, struct untied_task *task, uint32_t depth)
{
	if (row->segments.count == row->segments.capacity && !grow_segments(row))
		return NULL;
	untied_were_seen = true;
	row->segments.items[row->segments.count++] = (struct untied_segment){task, task->version, depth, 0};
	return task;
}

static struct untied_segment *last_segment(const struct untied_row *row)
{
	return &row->segments.items[row->segments.count - 1];
}

/* Drops the segments whose frames have closed. */
static void drop_closed(struct untied_row *row, uint32_t depth)
{
	while (row->segments.count && last_segment(row)->depth >= depth)
		row->segments.count--;
}

/* Closes the frames that lie on top of the row and belong to tasks that have moved or ended. */
HOT_INLINE void close_stale(struct thread *thread, struct untied_row *row, uint64_t ticks)
{
	for (drop_closed(row, thread->depth); row->segments.count; row->segments.count--) {
		const struct untied_segment *top = last_segment(row);
		if (top->version == top->task->version || top->depth + top->frame_count != thread->depth)
			break;
		thread_unwind(thread, top->depth, ticks);
	}
}

int64_t untied_save_frames(struct thread *thread)
{
	struct untied_task *task = untied_current;
	struct untied_segment *segment = last_segment(&rows[thread->row]);
	uint32_t count = thread->depth > segment->depth ? thread->depth - segment->depth : 0;
	segment->frame_count = count + 1;
	task->frame_count = count < SAVED_FRAMES ? count : SAVED_FRAMES;
	memcpy(task->frames, thread->frames + segment->depth, task->frame_count * sizeof *task->frames);
	return (int64_t)((uintptr_t)task >> ADDRESS_SHIFT << RESUME_DEPTH_BITS | ((count + 1) & RESUME_DEPTH_MASK));
}

void untied_restore_frames(struct thread *thread, int64_t point, uint64_t ticks)
{
	struct untied_task *task = (struct untied_task *)((uintptr_t)point >> RESUME_DEPTH_BITS << ADDRESS_SHIFT);
	uint32_t count = ((uint32_t)point & RESUME_DEPTH_MASK) - 1;
	struct untied_row *row = &rows[thread->row];
	drop_closed(row, thread->depth);
	for (size_t i = row->segments.count; i--;) {
		const struct untied_segment *segment = &row->segments.items[i];
		if (segment->task == task && segment->version == task->version) { /* its frames are still open here */
			thread_unwind(thread, segment->depth + count, ticks);
			row->segments.count = i + 1;
			untied_current = task;
			return;
		}
	}

	task->version++;
	close_stale(thread, row, ticks);
	untied_current = add_segment(row, task, thread->depth);
	thread_reopen(thread, task->frames, count < task->frame_count ? count : task->frame_count, ticks);
}

void untied_begin_slowly(struct thread *thread, bool is_untied, uint64_t ticks)
{
	struct untied_row *row = &rows[thread->row];
	close_stale(thread, row, ticks);
	struct untied_task *task = is_untied ? new_task(row) : NULL;
	untied_current = task ? add_segment(row, task, thread->depth) : NULL;
	if (task && !untied_current)
		free_task(row, task);
}

void untied_end_slowly(struct thread *thread)
{
	free_task(&rows[thread->row], untied_current);
	untied_current = NULL;
}
