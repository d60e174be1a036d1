/* readings.c: reads each thread's counters at the boundaries of its frames, and records their increase. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/clock.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/system/pages.h"
#include "runtime/core/unwind/handler.h"
#include "runtime/counters/hooks.h"
#include "runtime/counters/sets.h"

#define MISSED "intervals in which a thread ran on a kind of core that its counters do not count have no counts"

enum { NEWEST, OLDER, HELD, KEPT_READINGS };

struct kept_reading {
	uint64_t from, until; /* in ticks; 0 if there is none */
	struct counter_values counts;
};

struct counter_reader {
	struct thread *thread;
	const struct counter_set *set; /* NULL after a failure */
	const struct counter_set *shown_set;
	uint64_t last_ticks;
	bool keeps, is_steered; /* `is_steered`: the program chooses the set, so rotation has stopped */
	bool is_waiting;        /* the set will start at the first event outside a signal handler */
	struct meter meter;
	struct counter_values last;
	struct kept_reading kept[KEPT_READINGS];
};

static struct counter_sets sets;
static uint64_t first_ticks, rotation_ticks;
static bool rotation_is_chosen;
static _Atomic bool has_missed;

static THREAD_LOCAL struct counter_reader *self;

static void give_up(struct counter_reader *reader, const char *reason)
{
	say_once("counters", "a thread's counters stopped, and the rest is recorded: %s.", reason);
	definition_note("some thread's counters stopped: %s", reason);
	reader->set = NULL;
}

static void forget_kept(struct counter_reader *reader)
{
	for (size_t i = 0; i < KEPT_READINGS; i++)
		reader->kept[i].until = 0;
	reader->keeps = false;
}

/* Replaces the meter by one for the reader's set. PAPI needs more stack than the thread may have. */
static void start_set(void *context)
{
	struct counter_reader *reader = context;
	meter_close(&reader->meter);
	forget_kept(reader);
	reader->last = (struct counter_values){0};
	const char *failure = meter_open(&reader->meter, reader->set, &(size_t){0});
	if (failure)
		give_up(reader, failure);
}

/* Ranks start with different sets, and all move on at the same pace. */
static const struct counter_set *set_at(uint64_t ticks)
{
	bool rotates = rotation_ticks && ticks > first_ticks && (rotation_is_chosen || identity_ranks() < sets.count);
	return &sets.all[(this_process.id.rank + (rotates ? (ticks - first_ticks) / rotation_ticks : 0)) % sets.count];
}

static void show_set(struct counter_reader *reader)
{
	const struct counter_set *set = reader->set, *old = reader->shown_set;
	if (!set || reader->thread->paused || recording_mutes(MUTED_COUNTERS))
		return;
	reader->shown_set = set;
	thread_value(reader->thread, TYPE_COUNTER_SET, set - sets.all + 1);
	for (const struct counter *counter = set->counters; counter < set->counters + set->count; counter++)
		if (!old || !sets_find_counter(old, counter->type))
			thread_value(reader->thread, counter->type, 0);
}

static bool uses_papi(const struct counter_set *set)
{
	return set && set->counters[set->count - 1].component != COMPONENT_KERNEL;
}

/* PAPI calls malloc to start or stop a set, so in a signal handler the change waits for a later event. */
static void change_set(struct counter_reader *reader, const struct counter_set *set)
{
	bool waits = set != reader->set && (uses_papi(set) || uses_papi(reader->set)) && handler_is_running();
	reader->is_waiting = waits && !reader->set;
	if (waits)
		return;
	if (set != reader->set) {
		HOLD(NULL);
		reader->set = set;
		own_stack_run(start_set, reader);
	}
	if (set != reader->shown_set)
		show_set(reader);
}

HOT_INLINE void record(struct counter_reader *reader, const struct counter_values *counts)
{
	const struct counter_set *set = reader->set;
	if (recording_mutes(MUTED_COUNTERS))
		reader->shown_set = NULL;
	if (UNLIKELY(meter_has_missed(&reader->last, counts))) {
		reader->shown_set = NULL;
		has_missed = true;
	}
	/* A reader takes a count to cover the time since the row's last one, so after a gap the counts start anew. */
	if (UNLIKELY(set != reader->shown_set)) {
		reader->last = *counts;
		show_set(reader);
		return;
	}
	reader->last.enabled_ns = counts->enabled_ns;
	reader->last.running_ns = counts->running_ns;
	uint64_t words[2 * MOST_COUNTERS], *end = words;
	for (size_t i = 0; i < set->count; i++) {
		/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the kernel fills the values */
		end = spool_put_value(end, set->counters[i].type, counts->values[i] - reader->last.values[i]);
		reader->last.values[i] = counts->values[i];
	}
	thread_append(reader->thread, words, (size_t)(end - words));
}

HOT_INLINE void read_now(struct counter_reader *reader)
{
	struct counter_values counts;
	if (UNLIKELY(reader->keeps))
		forget_kept(reader);
	if (LIKELY(meter_read(&reader->meter, &counts)))
		record(reader, &counts);
	else
		give_up(reader, "they cannot be read; another tool may hold the CPU's counters, or the program closed "
		                "their file");
}

static const struct counter_values *kept_for(const struct counter_reader *reader, uint64_t ticks)
{
	for (const struct kept_reading *kept = reader->kept; kept < reader->kept + KEPT_READINGS; kept++)
		if (kept->from <= ticks && ticks <= kept->until)
			return &kept->counts;
	return NULL;
}

/* Each instant gets at most one reading. A boundary in the past gets none unless a reading was kept for it: what the
 * thread has counted since then would be shown too early. */
static void at_boundary(struct thread *thread, uint64_t ticks, enum boundary kind)
{
	struct counter_reader *reader = self;
	if (!reader || reader->thread != thread || ticks <= reader->last_ticks)
		return;
	if (UNLIKELY(!reader->set)) {
		if (reader->is_waiting && kind == BOUNDARY_FRAME)
			change_set(reader, set_at(ticks));
		return;
	}
	const struct counter_values *kept = UNLIKELY(reader->keeps) ? kept_for(reader, ticks) : NULL;
	if (!kept && kind == BOUNDARY_LATE)
		return;
	reader->last_ticks = ticks;
	if (kept) {
		record(reader, kept);
		return;
	}
	read_now(reader);
	if (UNLIKELY(sets.count > 1) && kind == BOUNDARY_FRAME && reader->set && !reader->is_steered)
		change_set(reader, set_at(ticks));
}

static void read_on_request(struct thread *thread, int step)
{
	struct counter_reader *reader = self;
	if (!reader || !reader->set)
		return;
	int error = errno;
	if (!thread->paused)
		read_now(reader);
	reader->last_ticks = clock_ticks();
	if (step && reader->set) {
		reader->is_steered = true;
		change_set(
			reader,
			&sets.all[((size_t)(reader->set - sets.all) + (step > 0 ? 1 : sets.count - 1)) % sets.count]);
	}
	errno = error;
}

static uint64_t keep(uint64_t ticks)
{
	struct counter_reader *reader = self;
	if (!reader || !reader->set)
		return ticks;
	int error = errno;
	struct kept_reading *kept = &reader->kept[NEWEST];
	reader->kept[OLDER] = *kept;
	reader->keeps = true;
	kept->from = ticks;
	kept->until = meter_read(&reader->meter, &kept->counts) ? clock_ticks() : 0;
	errno = error;
	return kept->until ? kept->until : ticks;
}

static void hold(void)
{
	if (self)
		self->kept[HELD] = self->kept[NEWEST];
}

static void begin(struct thread *thread)
{
	static _Atomic bool has_declared, has_noted;
	if (!atomic_exchange(&has_declared, true))
		sets_declare(&sets);
	if (!sets.count || !(self = pages_resize(NULL, sizeof *self)))
		return;
	self->thread = thread;
	change_set(self, set_at(clock_ticks()));
	if (self->is_waiting && !atomic_exchange(&has_noted, true))
		definition_note(
			"a thread that began in a signal handler, as one that has only samples does, has PAPI's "
			"counters only from its next event");
}

static void read_last(struct thread *thread)
{
	thread_mark(thread, 0, clock_ticks());
	read_on_request(thread, 0);
}

static void end(struct thread *thread)
{
	struct counter_reader *reader = self;
	if (!reader)
		return;
	read_last(thread);
	self = NULL;
	meter_close(&reader->meter);
	papi_leave();
	pages_resize(reader, 0);
}

static void finish(void)
{
	struct thread *thread = self ? thread_acquire() : NULL;
	if (thread) {
		read_last(thread);
		thread_release(thread);
	}
	if (has_missed) {
		say_once("missed", MISSED "; bind the threads to one kind of core to count all.");
		definition_note(MISSED);
	}
}

__attribute__((constructor)) static void start(void)
{
	static const struct counter_hooks hooks = {read_on_request, keep, hold};
	static struct observer observer = {.thread_begin = begin};
	const struct settings *settings = process_settings();
	sets_parse(&sets, settings->counters);
	observer_add(&observer);
	if (!sets.count)
		return;

	const char *rotation = getenv("TRACECC_ROTATE");
	rotation_is_chosen = rotation && *rotation;
	rotation_ticks = clock_ticks_in(settings->rotate);
	first_ticks = clock_ticks();
	observer.boundary = at_boundary;
	observer.thread_end = end;
	observer.finish = finish;
	counter_hooks = &hooks;
	observer.rehearse = keep;
}
