/* worker.h: one of the ranks or threads of a merge, with its memory and its error handling. A worker that fails jumps
 * out of the merge and reports the failure in an agreement: a reduction over all workers. Every collective call below
 * starts with an agreement, so the other workers leave at their next call and none hangs. */
#ifndef PARAVER_WRITER_WORKERS_WORKER_H
#define PARAVER_WRITER_WORKERS_WORKER_H

#include <setjmp.h>
#include <stdbool.h>
#include <time.h>

#include "base/array.h"
#include "base/sorter.h"
#include "base/transport.h"

struct worker_allocation;

struct worker {
	struct transport *transport;
	size_t rank, size;
	void (*say)(const char *message);
	struct allocator allocator; /* fails the worker if there is no memory; worker_free_all releases what it gave */
	struct sorter_host sorting; /* for this worker's sorters, once `folders` is set */
	struct worker_allocation *allocations;
	jmp_buf escape;
	bool has_agreed_to_fail, hides_progress, has_progress_line;
	time_t started;
	char failure[1024];
};

/* Runs `job` and returns whether it succeeded on every worker. If not, worker 0 has said why. */
bool worker_run(struct worker *worker, void (*job)(void *context), void *context);

_Noreturn void worker_fail(struct worker *worker, const char *format, ...) __attribute__((format(printf, 2, 3)));
void worker_say(struct worker *worker, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Worker 0 shows the progress, if the merge has taken some seconds and standard error is a terminal. */
void worker_progress(struct worker *worker, const char *step, uint64_t done, uint64_t total);

/* Zeroed memory, which lasts until worker_free or worker_free_all. */
void *worker_allocate(struct worker *worker, size_t count, size_t size) __attribute__((returns_nonnull));
/* The same, not zeroed. */
#define WORKER_BUFFER(worker, count, type) \
	((type *)allocator_resize(&(worker)->allocator, NULL, (count) * sizeof(type)))
char *worker_copy_text(struct worker *worker, const char *text);
void worker_free(void *memory);
void worker_free_all(struct worker *worker);

/* ARRAY_ADD with the worker's allocator, so never NULL. */
#define WORKER_ADD(worker, array) \
	(ARRAY_RESERVE(&(worker)->allocator, array, (array).count + 1), &(array).items[(array).count++])

/* The transport's calls, each after an agreement. */
void worker_agree(struct worker *worker);
void worker_reduce(struct worker *worker, uint64_t *values, size_t count, enum reduction how);
uint64_t worker_reduce_one(struct worker *worker, uint64_t value, enum reduction how);
void worker_broadcast(struct worker *worker, struct bytes *bytes);
void worker_exchange(struct worker *worker, const struct parcel *out, size_t out_count, const struct parcel *in,
                     size_t in_count);

/* An all-to-all exchange: what this worker sends to each worker, itself included, and what it received from each. */
struct shuffle {
	uint64_t *out_bytes, *in_bytes;
	char **out, **in;
	struct parcel *parcels;
	struct bytes received;
};

void shuffle_open(struct worker *worker, struct shuffle *shuffle);
/* The part that the worker sends to itself is not copied. */
void shuffle_run(struct worker *worker, struct shuffle *shuffle);

#endif
