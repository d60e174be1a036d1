#include "runtime/core/record/core_wait.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/system/file.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/record/thread.h"

enum { LEAST_PERCENT = 5, LEAST_WAIT_NS = 50000000 };

/* Percentages of the run: the longest wait of any thread for a core, and the longest sleep of any first thread. */
enum { WAITED, SLEPT, SHARES };

struct scheduled_times {
	uint64_t ran, waited;
};

static struct scheduled_times first_at_start;
static uint64_t started, shares[SHARES];
static bool is_measured;

/* Zeros if the kernel does not tell. */
static struct scheduled_times read_times(long thread_id)
{
	char path[64], text[64] = "", *rest = text;
	snprintf(path, sizeof path, "/proc/self/task/%ld/schedstat", thread_id);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		file_read(fd, text, sizeof text - 1, 0);
		close(fd);
	}
	uint64_t ran = strtoull(text, &rest, 10);
	return (struct scheduled_times){ran, strtoull(rest, NULL, 10)};
}

void core_wait_restart(void)
{
	first_at_start = read_times(getpid());
	started = clock_kernel_ns();
}

static void measure(void)
{
	struct scheduled_times first = read_times(getpid());
	uint64_t elapsed = clock_kernel_ns() - started + 1;
	is_measured = true;
	/* A forked child counts from zero. */
	if (first.ran < first_at_start.ran || first.waited < first_at_start.waited)
		return;
	uint64_t waited = first.waited - first_at_start.waited, awake = first.ran - first_at_start.ran + waited;
	FOR_EACH_ROW (row) {
		uint64_t own = row->in_use && row->tid && row->tid != getpid() ? read_times(row->tid).waited : 0;
		waited = own > waited ? own : waited;
	}
	shares[WAITED] = waited < LEAST_WAIT_NS ? 0 : waited > elapsed ? 100 : 100 * waited / elapsed;
	shares[SLEPT] = awake < elapsed ? 100 * (elapsed - awake) / elapsed : 0;
}

void core_wait_gather(struct transport *transport)
{
	measure();
	transport->reduce(transport, shares, SHARES, REDUCE_MAX);
	shares[WAITED] = transport->rank ? 0 : shares[WAITED];
}

static void add_note(void)
{
	if (!is_measured)
		measure();
	struct thread *thread = shares[WAITED] >= LEAST_PERCENT && rows_first ? thread_acquire() : NULL;
	if (thread) {
		definition_note(PARAVER_SHARED_CORES_NOTE PARAVER_SHARED_CORES_FORMAT, (unsigned)shares[WAITED],
		                (unsigned)shares[SLEPT]);
		thread_release(thread);
	}
}

__attribute__((constructor(101))) static void start(void)
{
	static struct observer observer = {.finish = add_note, .finishes_alone = true};
	int error = errno;
	core_wait_restart();
	observer_add_own(&observer);
	errno = error;
}
