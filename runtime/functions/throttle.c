#include "runtime/functions/throttle.h"

#include <pthread.h>

#include "runtime/core/pages.h"
#include "runtime/core/window.h"

enum {
	TINY_NS = 2000,
	TINY_OBSERVED_NS = 10000, /* reading counters makes every call longer */
	GROWN_NS = 50000,
};

struct usages throttle_rows[PARAVER_MAX_ROWS];

/* For moving a row's table, and for reporting from it. It is only held by a thread that is acquired. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t row_count;
static _Atomic double ticks_per_ns;

struct usage *throttle_grow(const struct thread *thread, uint32_t id)
{
	struct usages *row = &throttle_rows[thread->row];
	size_t count = 2 * (size_t)id;
	pthread_mutex_lock(&lock);
	struct usage *items = pages_resize(row->items, count * sizeof *items);
	if (items)
		*row = (struct usages){items, count};
	if (thread->row >= row_count)
		row_count = thread->row + 1;
	pthread_mutex_unlock(&lock);
	return items ? &items[id] : NULL;
}

void throttle_judge(const struct thread *thread, struct usage *usage)
{
	const struct settings *settings = process_settings();
	/* A window counts the entries of its region, which may be this function. */
	if (settings->throttle && !window_follows_region(settings) && !thread->paused) {
		ticks_per_ns = clock_ticks_per_ns();
		double mean_ns = (double)usage->ticks / THROTTLE_WINDOW / ticks_per_ns;
		usage->throttled = mean_ns < (thread->observed ? TINY_OBSERVED_NS : TINY_NS);
	}
	usage->ticks = usage->calls = 0;
}

/* One long probe may only have lost its core. */
void throttle_end_probe(struct usage *usage)
{
	uint64_t now = clock_ticks();
	bool is_long = (double)(now - usage->since) > GROWN_NS * ticks_per_ns;
	usage->throttled = !(is_long && usage->last_probe_was_long);
	usage->last_probe_was_long = is_long && usage->throttled;
	usage->since = now;
	usage->calls = 0;
}

/* Writes the calls that no line has told of. They are from outside any pause, so a pause must not drop the line. */
static void report(struct thread *thread, uint32_t id, struct usage *usage)
{
	uint64_t calls = atomic_load_explicit(&usage->untraced, memory_order_relaxed) - usage->reported;
	if (!calls)
		return;
	usage->reported += calls;
	struct definition function = *definition_of(id);
	function.type = TYPE_THROTTLED_FUNCTION;

	bool paused = thread->paused;
	thread->paused = false;
	thread_mark(thread, definition_id(&function), clock_ticks());
	thread_value(thread, TYPE_UNTRACED_CALLS, (int64_t)calls);
	thread->paused = paused;
}

/* At the first untraced call, so that a run that is killed says so too. */
void throttle_announce(struct thread *thread, uint32_t id)
{
	const struct definition *function = definition_of(id);
	definition_note("throttled, being tiny and hot: %s",
	                function->address ? "functions built with -finstrument-functions" : function->label);
	pthread_mutex_lock(&lock);
	report(thread, id, &throttle_rows[thread->row].items[id]);
	pthread_mutex_unlock(&lock);
}

static void report_row(struct thread *thread, const struct usages *row)
{
	for (uint32_t id = 0; id < row->count; id++)
		report(thread, id, &row->items[id]);
}

/* The row's next thread keeps the judgements, as programs that start many threads would else never be throttled. */
static void end_thread(struct thread *thread)
{
	const struct usages *row = &throttle_rows[thread->row];
	pthread_mutex_lock(&lock);
	report_row(thread, row);
	for (size_t id = 0; id < row->count; id++)
		if (row->items[id].untraced_open)
			row->items[id].untraced_open = 0;
	pthread_mutex_unlock(&lock);
}

/* Only its own thread may record on a row, so the counts of those that are still alive go on the caller's. */
static void finish(void)
{
	struct thread *thread = row_count ? thread_acquire() : NULL;
	if (!thread)
		return;
	pthread_mutex_lock(&lock);
	for (uint32_t row = 0; row < row_count; row++)
		report_row(thread, &throttle_rows[row]);
	pthread_mutex_unlock(&lock);
	thread_release(thread);
}

__attribute__((constructor(102))) static void observe(void)
{
	static struct observer observer = {.thread_end = end_thread, .finish = finish};
	process_observe(&observer);
}
