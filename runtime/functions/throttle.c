#include "runtime/functions/throttle.h"

#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"

enum {
	TINY_NS = 2000,
	TINY_OBSERVED_NS = 10000, /* reading counters makes every call longer */
	/* More untraced calls in progress than this have lost their exits, and are forgotten. */
	MOST_OPEN = 1 << 20,
	MOST_SEARCHED = 4096,
};

/* For moving a row's table, and for reporting from it. It is only held by a thread that is acquired. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The tables that have items. */
static struct function_table *_Atomic tables;

struct function_stats *throttle_grow(const struct thread *thread, uint32_t id)
{
	struct function_table *table = function_table_of(thread);
	size_t count = 2 * (size_t)id;
	HOLD(&lock);
	struct function_stats *items = pages_resize(table->items, count * sizeof *items);
	if (!items)
		return NULL;
	if (!table->items) {
		table->next = tables;
		tables = table;
	}
	table->items = items;
	table->count = count;
	return &items[id];
}

bool throttle_make_room(struct function_table *table)
{
	HOLD(NULL);
	if (table->open.count >= MOST_OPEN)
		table->open.count = 0;
	return ARRAY_RESERVE(&pages_allocator, table->open, table->open.count + 1);
}

void throttle_judge(const struct thread *thread, struct function_stats *stats)
{
	const struct settings *settings = process_settings();
	/* A window counts the entries of its region, which may be this function. */
	if (settings->throttle && settings->window.kind != WINDOW_REGION && !thread->paused &&
	    stats->ticks / THROTTLE_WINDOW < clock_ticks_in(thread->observed ? TINY_OBSERVED_NS : TINY_NS)) {
		estimate_start(function_table_of(thread), stats);
		stats->throttled = true;
	} else {
		stats->ticks = stats->calls = 0;
	}
}

/* For an exit that is out of turn. If the function's newest call is traced, this ends only the untraced calls within
 * that frame, and returns false. */
bool throttle_leave_untraced(struct thread *thread, uint32_t id)
{
	struct function_table *table = function_table_of(thread);
	uint32_t frames = thread->depth;
	for (size_t count = table->open.count, searched = 0; searched < MOST_SEARCHED; searched++) {
		const struct untraced_call *call = count ? &table->open.items[count - 1] : NULL;
		if (call && call->depth >= frames && call->id == id) {
			uint32_t depth = call->depth;
			throttle_pop(thread, table, count - 1);
			if (thread->depth > depth)
				thread_unwind(thread, depth, clock_ticks());
			return true;
		}
		if (call && call->depth >= frames) {
			count--;
		} else if (!frames) {
			break;
		} else if (thread->frames[--frames] == id) {
			throttle_pop(thread, table, count);
			break;
		}
	}
	return false;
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

void throttle_unwind(struct thread *thread, uint32_t count)
{
	struct function_table *table = function_table_of(thread);
	if (count < table->open.count)
		throttle_pop(thread, table, count);
}

void throttle_reopen(struct thread *thread, const struct untraced_call *calls, uint32_t count, uint32_t base)
{
	struct function_table *table = function_table_of(thread);
	for (const struct untraced_call *call = calls; call < calls + count; call++) {
		estimate_end_span(thread, table);
		struct function_stats *stats = throttle_stats(thread, call->id);
		if (!stats || (table->open.count == table->open.capacity && !throttle_make_room(table)))
			return;
		if (!stats->countdown) /* the fiber comes from another thread */
			estimate_start(table, stats);
		table->open.items[table->open.count++] = (struct untraced_call){call->id, base + call->depth};
		estimate_begin_span(thread, stats);
	}
}

/* Called at the first untraced call, so that the trace of a killed run also shows the throttling. */
void throttle_announce(struct thread *thread, uint32_t id)
{
	const struct definition *function = definition_of(id);
	definition_note("throttled, being tiny and hot: %s",
	                function->address ? "functions built with -finstrument-functions" : function->label);
	estimate_report_calls(thread, id, &function_table_of(thread)->items[id]);
}

static void report_row(struct thread *thread, const struct function_table *row)
{
	for (uint32_t id = 0; id < row->count; id++)
		estimate_report_calls(thread, id, &row->items[id]);
}

/* The row's next thread inherits the decisions, or a program that starts many threads would never be throttled. */
static void end_thread(struct thread *thread)
{
	if (!tables)
		return;
	throttle_unwind(thread, 0);
	report_row(thread, function_table_of(thread));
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

static void forget(void)
{
	tables = NULL;
	pthread_mutex_init(&lock, NULL);
}

__attribute__((constructor(102))) static void observe(void)
{
	static struct observer observer = {.thread_end = end_thread, .finish = finish, .forget = forget};
	observer_add(&observer);
}
