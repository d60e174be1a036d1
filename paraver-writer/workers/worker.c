#include "paraver-writer/workers/worker.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { QUIET_SECONDS = 2 };

struct worker_allocation {
	struct worker_allocation *next, **link;
};
_Static_assert(sizeof(struct worker_allocation) % _Alignof(max_align_t) == 0, "the header keeps malloc's alignment");

static bool show(const char *text)
{
	return write(STDERR_FILENO, text, strlen(text)) > 0;
}

void worker_progress(struct worker *worker, const char *step, uint64_t done, uint64_t total)
{
	if (worker->rank || worker->hides_progress || time(NULL) - worker->started <= QUIET_SECONDS ||
	    !isatty(STDERR_FILENO))
		return;
	char line[64];
	snprintf(line, sizeof line, "\r%s: %d%%\033[K", step, total ? (int)(100 * (double)done / (double)total) : 0);
	worker->has_progress_line = show(line);
}

/* Returns whether no worker has failed. Otherwise worker 0 prints the reason of the lowest worker that failed. */
static bool agree(struct worker *worker, bool failed)
{
	uint64_t first_failed = failed ? worker->rank : worker->size;
	worker->transport->reduce(worker->transport, &first_failed, 1, REDUCE_MIN);
	if (first_failed == worker->size)
		return true;

	struct parcel reason = {worker->rank ? 0 : (int)first_failed, worker->failure, sizeof worker->failure};
	worker->transport->exchange(worker->transport, &reason, first_failed && worker->rank == first_failed, &reason,
	                            first_failed && worker->rank == 0);
	if (worker->rank == 0)
		worker_say(worker, "%s", worker->failure);
	worker->has_agreed_to_fail = true;
	return false;
}

void worker_agree(struct worker *worker)
{
	if (!agree(worker, false))
		longjmp(worker->escape, 1);
}

void worker_fail(struct worker *worker, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(worker->failure, sizeof worker->failure, format, arguments);
	va_end(arguments);
	longjmp(worker->escape, 1);
}

void worker_say(struct worker *worker, const char *format, ...)
{
	char message[8192];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof message, format, arguments);
	va_end(arguments);
	if (worker->has_progress_line)
		show("\r\033[K");
	worker->has_progress_line = false;
	worker->say(message);
}

static void *link_allocation(struct worker *worker, struct worker_allocation *allocation)
{
	allocation->next = worker->allocations;
	allocation->link = &worker->allocations;
	if (allocation->next)
		allocation->next->link = &allocation->next;
	worker->allocations = allocation;
	return allocation + 1;
}

static struct worker_allocation *unlink_allocation(void *memory)
{
	if (!memory)
		return NULL;
	struct worker_allocation *allocation = (struct worker_allocation *)memory - 1;
	*allocation->link = allocation->next;
	if (allocation->next)
		allocation->next->link = allocation->link;
	return allocation;
}

static void *resize(void *worker, void *memory, size_t bytes)
{
	struct worker_allocation *old = unlink_allocation(memory),
				 *allocation = allocator_resize(NULL, old, bytes ? sizeof *old + bytes : 0);
	if (allocation || !bytes)
		return bytes ? link_allocation(worker, allocation) : NULL;
	if (old)
		link_allocation(worker, old);
	worker_fail(worker, "the merge ran out of memory.");
}

static void fail_sorting(const struct sorter_host *host, const char *action, int error)
{
	struct worker *worker = host->allocator->context;
	if (strcmp(action, "read") == 0)
		worker_fail(worker, "%s: cannot read a scratch file back.", *host->folders);
	worker_fail(worker, "%s: cannot %s a scratch file: %s.", *host->folders, action, strerror(error));
}

bool worker_run(struct worker *worker, void (*job)(void *context), void *context)
{
	worker->allocator = (struct allocator){resize, worker};
	worker->sorting.allocator = &worker->allocator;
	worker->sorting.fail = fail_sorting;
	worker->started = time(NULL);
	if (setjmp(worker->escape)) {
		if (!worker->has_agreed_to_fail)
			agree(worker, true);
		return false;
	}
	job(context);
	return agree(worker, false);
}

void *worker_allocate(struct worker *worker, size_t count, size_t size)
{
	return memset(resize(worker, NULL, count * size + 1), 0, count * size);
}

char *worker_copy_text(struct worker *worker, const char *text)
{
	return allocator_copy(&worker->allocator, text, strlen(text) + 1);
}

void worker_free(void *memory)
{
	free(unlink_allocation(memory));
}

void worker_free_all(struct worker *worker)
{
	for (struct worker_allocation *allocation; (allocation = worker->allocations); free(allocation))
		worker->allocations = allocation->next;
}

void worker_reduce(struct worker *worker, uint64_t *values, size_t count, enum reduction how)
{
	worker_agree(worker);
	worker->transport->reduce(worker->transport, values, count, how);
}

uint64_t worker_reduce_one(struct worker *worker, uint64_t value, enum reduction how)
{
	worker_reduce(worker, &value, 1, how);
	return value;
}

void worker_broadcast(struct worker *worker, struct bytes *bytes)
{
	bytes->count = worker_reduce_one(worker, worker->rank ? 0 : bytes->count, REDUCE_MAX);
	ARRAY_RESERVE(&worker->allocator, *bytes, bytes->count);
	worker_agree(worker);
	worker->transport->broadcast(worker->transport, bytes->items, bytes->count);
}

void worker_exchange(struct worker *worker, const struct parcel *out, size_t out_count, const struct parcel *in,
                     size_t in_count)
{
	worker_agree(worker);
	worker->transport->exchange(worker->transport, out, out_count, in, in_count);
}

void shuffle_open(struct worker *worker, struct shuffle *shuffle)
{
	*shuffle = (struct shuffle){
		.out_bytes = worker_allocate(worker, worker->size, sizeof(uint64_t)),
		.in_bytes = worker_allocate(worker, worker->size, sizeof(uint64_t)),
		.out = worker_allocate(worker, worker->size, sizeof(char *)),
		.in = worker_allocate(worker, worker->size, sizeof(char *)),
		.parcels = worker_allocate(worker, 2 * worker->size, sizeof(struct parcel)),
	};
}

void shuffle_run(struct worker *worker, struct shuffle *shuffle)
{
	worker_agree(worker);
	worker->transport->transpose(worker->transport, shuffle->out_bytes, shuffle->in_bytes);
	size_t total = 0;
	for (size_t peer = 0; peer < worker->size; peer++)
		total += peer == worker->rank ? 0 : shuffle->in_bytes[peer];
	ARRAY_RESERVE(&worker->allocator, shuffle->received, total);

	struct parcel *out = shuffle->parcels, *in = out + worker->size;
	size_t out_count = 0, in_count = 0;
	char *to = shuffle->received.items;
	for (size_t peer = 0; peer < worker->size; peer++) {
		shuffle->in[peer] = peer == worker->rank ? shuffle->out[peer] : to;
		if (peer == worker->rank)
			continue;
		if (shuffle->out_bytes[peer])
			out[out_count++] = (struct parcel){(int)peer, shuffle->out[peer], shuffle->out_bytes[peer]};
		if (shuffle->in_bytes[peer])
			in[in_count++] = (struct parcel){(int)peer, to, shuffle->in_bytes[peer]};
		to += shuffle->in_bytes[peer];
	}
	worker_exchange(worker, out, out_count, in, in_count);
}
