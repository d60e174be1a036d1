#include "runtime/core/process/other_threads.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/system/file.h"
#include "runtime/core/record/background.h"
#include "runtime/core/record/rows.h"

enum { MOST_THREADS = 64 };

static struct thread_ids {
	long count, ids[MOST_THREADS];
} libraries;

static bool was_alone;

static bool is_idle_worker(long id)
{
	for (const struct thread *row = NULL; (row = rows_next(row));)
		if (row->in_use && row->tid == id && row->row && row->slot.order < ORDER_OTHER)
			return !(row->slot.unwind_ticks ? row->slot.unwind_depth : row->depth);
	return false;
}

static bool add_if_unknown(const char *name, void *context)
{
	struct thread_ids *unknown = context;
	long id = strtol(name, NULL, 10), known = 0;
	while (known < libraries.count && libraries.ids[known] != id)
		known++;
	if (id && id != gettid() && known == libraries.count && !is_idle_worker(id))
		unknown->ids[unknown->count++] = id;
	return unknown->count < MOST_THREADS;
}

static bool are_at_most(long count)
{
	struct thread_ids unknown = {0};
	return file_list("/proc/self/task", add_if_unknown, &unknown) == 0 && unknown.count <= count;
}

void other_threads_before_mpi(void)
{
	was_alone = are_at_most(background_count());
}

void other_threads_after_mpi(void)
{
	struct thread_ids found = {0};
	if (was_alone)
		file_list("/proc/self/task", add_if_unknown, &found);
	libraries = found;
}

bool other_threads_may_run(void)
{
	return !are_at_most(0);
}
