/* rusage.c: each thread's use of resources and the process's heap, at a frame's boundary now and then. */
#include <malloc.h>
#include <sys/resource.h>

#include "runtime/core/record/thread.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/unwind/handler.h"

enum { PERIOD_NS = 10000000 };

/* Measuring the heap walks its free blocks, so the next measurement waits this many times as long as the last took. */
enum { HEAP_PAUSE_FACTOR = 100 };

#if !__GLIBC_PREREQ(2, 33)
struct mallinfo2 {
	size_t arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost;
};

__attribute__((weak)) struct mallinfo2 newer_mallinfo(void) __asm__("mallinfo2");

static struct mallinfo2 mallinfo2_or_older(void)
{
	if (newer_mallinfo)
		return newer_mallinfo();
	struct mallinfo old = mallinfo();
	return (struct mallinfo2){.arena = (unsigned)old.arena,
	                          .hblkhd = (unsigned)old.hblkhd,
	                          .uordblks = (unsigned)old.uordblks,
	                          .fordblks = (unsigned)old.fordblks};
}
#define mallinfo2() mallinfo2_or_older()
#endif

static uint64_t period;
static uint64_t heap_due; /* the main thread's */

static THREAD_LOCAL struct {
	uint64_t due;
	int64_t last[8];
} self;

static int64_t microseconds(struct timeval time)
{
	return time.tv_sec * 1000000 + time.tv_usec;
}

static void record_usage(struct thread *thread)
{
	struct rusage usage;
	getrusage(RUSAGE_THREAD, &usage);
	const struct {
		uint32_t type;
		int64_t value;
	} totals[sizeof self.last / sizeof *self.last] = {
		{TYPE_USER_TIME, microseconds(usage.ru_utime)}, {TYPE_SYSTEM_TIME, microseconds(usage.ru_stime)},
		{TYPE_MINOR_FAULTS, usage.ru_minflt},           {TYPE_MAJOR_FAULTS, usage.ru_majflt},
		{TYPE_BLOCKS_READ, usage.ru_inblock},           {TYPE_BLOCKS_WRITTEN, usage.ru_oublock},
		{TYPE_VOLUNTARY_SWITCHES, usage.ru_nvcsw},      {TYPE_INVOLUNTARY_SWITCHES, usage.ru_nivcsw},
	};
	for (size_t i = 0; i < sizeof totals / sizeof *totals; i++) {
		thread_value(thread, totals[i].type, totals[i].value - self.last[i]);
		self.last[i] = totals[i].value;
	}
	thread_value(thread, TYPE_PEAK_MEMORY, usage.ru_maxrss);
}

/* mallinfo2 takes malloc's locks. A signal handler must not wait for them, nor jump away while they are held. */
static void record_heap(struct thread *thread)
{
	uint64_t start = clock_ticks();
	bool is_safe = !handler_is_running();
	struct hold hold = hold_begin(NULL);
	struct mallinfo2 heap = is_safe ? mallinfo2() : (struct mallinfo2){0};
	hold_end(&hold);
	uint64_t pause = (clock_ticks() - start) * HEAP_PAUSE_FACTOR;
	heap_due = start + (pause > period ? pause : period);
	if (!is_safe)
		return;
	thread_value(thread, TYPE_HEAP_ARENAS, (int64_t)heap.arena);
	thread_value(thread, TYPE_HEAP_MAPPED, (int64_t)heap.hblkhd);
	thread_value(thread, TYPE_HEAP_ARENAS_USED, (int64_t)heap.uordblks);
	thread_value(thread, TYPE_HEAP_ARENAS_FREE, (int64_t)heap.fordblks);
	thread_value(thread, TYPE_HEAP_USED, (int64_t)heap.hblkhd + (int64_t)heap.uordblks);
}

/* The other kinds of boundary may lie in the past, or come on another thread. */
static void at_boundary(struct thread *thread, uint64_t ticks, enum boundary kind)
{
	if (LIKELY(ticks < self.due) || kind != BOUNDARY_FRAME)
		return;
	self.due = ticks + period;
	record_usage(thread);
	if (thread->slot.order == ORDER_MAIN && ticks >= heap_due)
		record_heap(thread);
}

static void end(struct thread *thread)
{
	thread_mark(thread, 0, clock_ticks());
	record_usage(thread);
}

static void finish(void)
{
	struct thread *thread = thread_has_row() ? thread_acquire() : NULL;
	if (thread) {
		end(thread);
		record_heap(thread);
		thread_release(thread);
	}
}

__attribute__((constructor)) static void start(void)
{
	static struct observer observer = {.thread_end = end, .boundary = at_boundary, .finish = finish};
	period = clock_ticks_in(PERIOD_NS);
	observer_add(&observer);
}
