#include "runtime/functions/throttle.h"

#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"

enum {
	TINY_NS = 2000,
	TINY_OBSERVED_NS = 10000, /* reading counters makes every call longer */
	GROWN_NS = 50000,
};

/* For moving a row's table, and for reporting from it. It is only held by a thread that is acquired. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The tables that have items. */
static struct function_table *_Atomic tables;
static _Atomic uint64_t grown_ticks;

struct function_stats *throttle_grow(const struct thread *thread, uint32_t id)
{
	struct function_table *row = throttle_table(thread);
	size_t count = 2 * (size_t)id;
	HOLD(&lock);
	struct function_stats *items = pages_resize(row->items, count * sizeof *items);
	if (items && !row->items) {
		row->next = tables;
		tables = row;
	}
	if (items)
		*row = (struct function_table){items, count, row->next};
	return items ? &items[id] : NULL;
}

static void throttle(const struct thread *thread, struct function_stats *stats)
{
	struct function_stats *items = throttle_table(thread)->items;
	if (!stats->is_listed) {
		stats->is_listed = true;
		stats->next_listed = items->next_listed;
		items->next_listed = (uint32_t)(stats - items);
	}
	stats->throttled = true;
}

void throttle_judge(const struct thread *thread, struct function_stats *stats)
{
	const struct settings *settings = process_settings();
	/* A window counts the entries of its region, which may be this function. */
	if (settings->throttle && settings->window.kind != WINDOW_REGION && !thread->paused) {
		grown_ticks = clock_ticks_in(GROWN_NS);
		if (stats->ticks / THROTTLE_WINDOW < clock_ticks_in(thread->observed ? TINY_OBSERVED_NS : TINY_NS))
			throttle(thread, stats);
	}
	stats->ticks = stats->calls = 0;
}

/* It takes two long probes in a row to end the throttling, since one may only have been preempted. */
void throttle_end_probe(struct function_stats *stats)
{
	uint64_t now = clock_ticks();
	bool is_long = now - stats->since > grown_ticks;
	stats->throttled = !(is_long && stats->last_probe_was_long);
	stats->last_probe_was_long = is_long && stats->throttled;
	stats->since = now;
	stats->calls = 0;
}

/* A longjmp or an exception skips exits. If a skipped function exits later all the same, stacks were switched
 * unseen. */
bool throttle_leave_through(struct thread *thread, uint32_t id, uint64_t ticks)
{
	enum { REMEMBERED = 16 };
	static THREAD_LOCAL uint32_t skipped[REMEMBERED];
	uint32_t depth = thread->depth;
	if (thread_leave_through(thread, id, ticks)) {
		while (--depth > thread->depth)
			skipped[thread->frames[depth] % REMEMBERED] = thread->frames[depth];
		return true;
	}
	static _Atomic bool has_said;
	if (skipped[id % REMEMBERED] == id && !atomic_exchange(&has_said, true)) {
		say_once("stacks",
		         "the program switches stacks in a way that is not followed, so the time of its fibers or "
		         "coroutines may go to the wrong functions.");
		definition_note("stacks were switched unseen, so some time may have gone to the wrong functions");
	}
	return false;
}

uint32_t throttle_save(const struct thread *thread, uint32_t base, uint32_t *words)
{
	const struct function_stats *items = tables ? throttle_table(thread)->items : NULL;
	uint32_t count = 0;
	for (uint32_t id = 0; items && (id = items[id].next_listed);) {
		if (!items[id].untraced_open)
			continue;
		if (words) {
			words[count] = id;
			words[count + 1] = items[id].untraced_open;
			words[count + 2] = items[id].depth - base;
		}
		count += 3;
	}
	return count;
}

void throttle_restore(const struct thread *thread, uint32_t base, const uint32_t *words, uint32_t count)
{
	struct function_stats *items = tables ? throttle_table(thread)->items : NULL;
	for (uint32_t id = 0; items && (id = items[id].next_listed);)
		items[id].untraced_open = 0;
	for (const uint32_t *call = words; call < words + count; call += 3) {
		struct function_stats *stats = throttle_stats(thread, call[0]);
		if (!stats)
			continue;
		throttle(thread, stats);
		stats->untraced_open = call[1];
		stats->depth = base + call[2];
		stats->since = 0;
	}
}

/* Records the untraced calls not yet reported. None was made during a pause, so a pause must not drop the event. */
static void report(struct thread *thread, uint32_t id, struct function_stats *stats)
{
	uint64_t calls = atomic_load_explicit(&stats->untraced, memory_order_relaxed) - stats->reported;
	if (!calls)
		return;
	stats->reported += calls;
	struct definition function = *definition_of(id);
	function.type = TYPE_THROTTLED_FUNCTION;

	bool paused = thread->paused;
	thread->paused = false;
	thread_mark(thread, definition_id(&function), clock_ticks());
	thread_value(thread, TYPE_UNTRACED_CALLS, (int64_t)calls);
	thread->paused = paused;
}

/* Called at the first untraced call, so that the trace of a killed run also shows the throttling. */
void throttle_announce(struct thread *thread, uint32_t id)
{
	const struct definition *function = definition_of(id);
	definition_note("throttled, being tiny and hot: %s",
	                function->address ? "functions built with -finstrument-functions" : function->label);
	HOLD(&lock);
	report(thread, id, &throttle_table(thread)->items[id]);
}

static void report_row(struct thread *thread, const struct function_table *row)
{
	for (uint32_t id = 0; id < row->count; id++)
		report(thread, id, &row->items[id]);
}

/* The row's next thread inherits the decisions, or a program that starts many threads would never be throttled. */
static void end_thread(struct thread *thread)
{
	if (!tables)
		return;
	const struct function_table *row = throttle_table(thread);
	HOLD(&lock);
	report_row(thread, row);
	for (size_t id = 0; id < row->count; id++)
		if (row->items[id].untraced_open)
			row->items[id].untraced_open = 0;
}

/* Only its own thread may record on a row, so the counts of threads that are still alive go on the caller's row. */
static void finish(void)
{
	struct thread *thread = tables ? thread_acquire() : NULL;
	if (!thread)
		return;
	HOLD(&lock);
	for (const struct function_table *row = tables; row; row = row->next)
		report_row(thread, row);
	thread_release(thread);
}

__attribute__((constructor(102))) static void observe(void)
{
	static struct observer observer = {.thread_end = end_thread, .finish = finish};
	observer_add(&observer);
}
