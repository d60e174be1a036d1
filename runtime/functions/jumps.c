#include "runtime/functions/jumps.h"

#include "runtime/core/thread.h"

/* A jump to a buffer that is older than this many others closes nothing. */
enum { REMEMBERED_BUFFERS = 16 };

static THREAD_LOCAL struct landing {
	const void *buffer;
	uint32_t depth;
} landings[REMEMBERED_BUFFERS];
static THREAD_LOCAL unsigned oldest;

static struct landing *find(const void *buffer)
{
	for (struct landing *landing = landings; landing < landings + REMEMBERED_BUFFERS; landing++)
		if (landing->buffer == buffer)
			return landing;
	return NULL;
}

/* Neither gives a row to a thread that has none. */
static struct thread *acquire(void)
{
	return thread_self ? thread_acquire_for(RECORD_USER) : NULL;
}

void tracecc_before_setjmp(const void *buffer)
{
	struct thread *thread = acquire();
	struct landing *known = find(buffer);
	*(known ? known : &landings[oldest++ % REMEMBERED_BUFFERS]) =
		(struct landing){buffer, thread ? thread->depth : 0};
	if (thread)
		thread_release(thread);
}

/* A call of MPI's or the C library's that is left this way closes its own frame. */
void tracecc_before_longjmp(const void *buffer)
{
	const struct landing *landing = find(buffer);
	struct thread *thread = landing ? acquire() : NULL;
	if (!thread)
		return;
	uint32_t depth = thread->depth;
	while (depth > landing->depth && definition_of(thread->frames[depth - 1])->type == TYPE_USER_FUNCTION)
		depth--;
	thread_unwind(thread, depth, clock_ticks());
	thread_release(thread);
}
