#include "runtime/functions/estimate.h"

#include <sys/param.h>

#include "base/hash.h"
#include "events/untraced_report.h"
#include "spool/replay.h"

enum {
	/* A function has a probe after about so much of its own time, or else after so many spans. */
	PROBE_EVERY_NS = 4000,
	LONGEST_MEAN_GAP = 96,
	REMEMBERED_PROBES = 4096,
	GROWN_NS = 50000,
	SLOWEST_CLOCK_NS = 2000,
	LEAST_QUANTUM_NS = 100000,
	/* These divide the time since the row first throttled: into quanta, and into the most that one probe adds. */
	QUANTA = 2048,
	PROBE_SHARE = 16,
	MOST_CALLERS_SEEN = 4096,
	MILLISECOND = 1000000,
};

static _Atomic uint64_t ticks_per_ms;

static uint64_t ticks_in(uint64_t ns)
{
	return atomic_load_explicit(&ticks_per_ms, memory_order_relaxed) * ns / MILLISECOND;
}

static int64_t ns_in(int64_t ticks)
{
	return ticks * 1000 / (int64_t)ticks_per_ms * 1000;
}

/* A plain reading may overtake the function's instructions, or its caller's, by more than a tiny function takes. */
static uint64_t ticks_in_order(void)
{
#if defined(__x86_64__)
#define FINISH_INSTRUCTIONS() __asm__ volatile("lfence")
#elif defined(__aarch64__)
#define FINISH_INSTRUCTIONS() __asm__ volatile("isb")
#else
#define FINISH_INSTRUCTIONS()
#endif
	FINISH_INSTRUCTIONS();
	uint64_t ticks = clock_ticks();
	FINISH_INSTRUCTIONS();
	return ticks;
}

/* Gaps vary, or probes would keep step with the program's own patterns. */
static void choose_gap(struct function_table *table, struct function_stats *stats)
{
	uint64_t mean = MIN(ticks_in(PROBE_EVERY_NS) * stats->calls / (stats->ticks + 1) + 2, LONGEST_MEAN_GAP);
	table->random = hash_word(table->random, 1);
	stats->countdown = stats->gap = (uint8_t)(mean / 2 + ((table->random >> 32) * (mean + 1) >> 32));
}

void estimate_start(struct function_table *table, struct function_stats *stats)
{
	ticks_per_ms = MAX(clock_ticks_in(MILLISECOND), 1);
	stats->since = clock_ticks();
	if (!table->first_throttled)
		table->random = table->first_throttled = stats->since;
	stats->last_probe_was_long = false;
	choose_gap(table, stats);
}

/* A probe that is out of turn stands only for itself. It notices soon that a function has grown, even if few calls are
 * left. */
void estimate_begin_probe(const struct thread *thread, struct function_stats *stats)
{
	struct function_table *table = function_table_of(thread);
	uint32_t weight = stats->countdown ? 1 : stats->gap;
	if (stats->countdown)
		stats->gap--;
	else
		choose_gap(table, stats);
	stats->beat = heartbeat_count;
	if (thread->paused)
		return;
	struct probe *probe = &table->probe;
	*probe = (struct probe){weight, thread->depth, row_cursor(thread), thread->slot.position, thread->base, 0, 0};
	uint64_t before = ticks_in_order();
	probe->start = ticks_in_order();
	probe->clock_cost = probe->start - before;
}

/* The part of a probe that the row spent with more than `floor` frames open. */
static uint64_t ticks_in_frames(const struct thread *thread, const struct probe *probe, uint32_t floor, uint64_t now)
{
	if (thread->slot.position != probe->position) /* the block was emptied, which is most of it */
		return now - probe->start;
	struct replay_clock clock = {probe->base, probe->start};
	uint64_t within = 0;
	size_t depth = probe->depth;
	for (const uint64_t *words = probe->cursor; words < row_cursor(thread);
	     words += spool_length(spool_operation(*words))) {
		uint64_t before = clock.ticks;
		if (!replay_tick(&clock, words))
			continue;
		within += depth > floor ? clock.ticks - before : 0;
		depth = spool_operation(*words) == OP_ENTER ? depth + 1 : replay_depth_after(*words, depth);
	}
	return MIN(within + (depth > floor && now > clock.ticks ? now - clock.ticks : 0), now - probe->start);
}

static uint32_t throttled_id(uint32_t id)
{
	struct definition function = *definition_of(id);
	function.type = TYPE_THROTTLED_FUNCTION;
	return definition_id(&function);
}

/* Each call is returned once, even if the thread that ends the recording asks too. */
static uint64_t take_calls(struct function_stats *stats)
{
	uint64_t reported = stats->reported, all = stats->untraced;
	return all != reported && atomic_compare_exchange_strong(&stats->reported, &reported, all) ? all - reported : 0;
}

/* `ids` has the function, then its callers. */
static void record(struct thread *thread, const uint32_t *ids, uint32_t count, int64_t own, int64_t callees,
                   uint64_t calls)
{
	thread_mark(thread, throttled_id(ids[--count]), clock_ticks());
	while (count--)
		thread_note(thread, throttled_id(ids[count]));
	thread_value(thread, TYPE_UNTRACED_TIME, ns_in(own));
	if (callees)
		thread_value(thread, TYPE_UNTRACED_CALLEE_TIME, ns_in(callees));
	thread_value(thread, TYPE_UNTRACED_CALLS, (int64_t)calls);
}

void estimate_report_calls(struct thread *thread, uint32_t id, struct function_stats *stats)
{
	uint64_t calls = take_calls(stats);
	bool paused = thread->paused;
	thread->paused = false;
	if (calls)
		record(thread, &id, 1, 0, 0, calls);
	thread->paused = paused;
}

/* Lists the functions of the untraced calls within the innermost frame, each once. Returns the call beneath, or NULL. */
static const struct untraced_call *list_callers(const struct function_table *table, uint32_t *ids, uint32_t *count)
{
	const struct untraced_call *innermost = function_table_innermost(table);
	for (size_t seen = 0; seen < MIN(table->open.count, MOST_CALLERS_SEEN); seen++) {
		const struct untraced_call *call = innermost - seen;
		if (call->depth != innermost->depth)
			return call;
		uint32_t known = 0;
		while (known < *count && ids[known] != call->id)
			known++;
		if (known == *count && known < UNTRACED_MOST_FUNCTIONS)
			ids[(*count)++] = call->id;
	}
	return NULL;
}

static void report_time(struct thread *thread, const struct function_table *table, struct function_stats *stats,
                        int64_t quantum)
{
	int64_t own = MAX(stats->own + quantum / 2, 0) / quantum * quantum, callees = stats->callees;
	stats->own -= own;
	stats->callees = 0;
	uint32_t ids[UNTRACED_MOST_FUNCTIONS], count = 0;
	const struct untraced_call *outer = list_callers(table, ids, &count);
	if (outer && outer->id != ids[0])
		table->items[outer->id].callees += own + callees;
	record(thread, ids, count, own, callees, take_calls(stats));
}

/* It takes two long probes in a row to end the throttling, since one may only have been preempted. */
static void watch_growth(struct function_stats *stats, bool is_long)
{
	if (is_long && stats->last_probe_was_long) {
		stats->throttled = false;
		stats->ticks = stats->calls = 0;
	}
	stats->last_probe_was_long = is_long;
	stats->beat -= is_long; /* so the next span has a probe too */
}

void estimate_end_probe(struct thread *thread)
{
	uint64_t now = ticks_in_order();
	struct function_table *table = function_table_of(thread);
	struct probe probe = table->probe;
	table->probe.weight = 0;
	const struct untraced_call *call = table->open.count ? function_table_innermost(table) : NULL;
	/* A call outlives the frame around it if its task has moved to another thread. */
	if (!call || probe.depth < call->depth || now < probe.start || thread->paused)
		return;
	struct function_stats *stats = &table->items[call->id];
	uint64_t length = now - probe.start, callees = ticks_in_frames(thread, &probe, call->depth, now),
		 elapsed = now - table->first_throttled;
	/* A single probe may come out below 0, or a coarse clock would bias the sum. */
	int64_t own = (int64_t)(length - callees) - (int64_t)MIN(probe.clock_cost, ticks_in(SLOWEST_CLOCK_NS));
	int64_t most = (int64_t)MAX(MAX(now - stats->since, length), elapsed / PROBE_SHARE);

	if (stats->throttled) {
		bool forgets = stats->calls >= REMEMBERED_PROBES;
		stats->ticks = (stats->ticks >> forgets) + length;
		stats->calls = (stats->calls >> forgets) + 1;
		stats->since = now;
		watch_growth(stats, length > ticks_in(GROWN_NS));
	}
	if (!row_keeps_calls(thread))
		return;
	stats->own += MIN(own * probe.weight, most);
	stats->callees += MIN((int64_t)callees * probe.weight, most);
	int64_t quantum = (int64_t)MAX(ticks_in(LEAST_QUANTUM_NS), elapsed / QUANTA) + 1;
	if (thread->depth == call->depth && (stats->own > quantum / 2 || stats->callees > quantum))
		report_time(thread, table, stats, quantum);
}
