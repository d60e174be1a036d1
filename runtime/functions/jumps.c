#include "runtime/functions/jumps.h"

#include <sched.h>

#include "runtime/core/record/background.h"
#include "runtime/core/run/say.h"
#include "runtime/functions/jump_target.h"
#include "runtime/functions/throttle.h"

static _Atomic uint64_t last_stack;

static THREAD_LOCAL struct {
	uint64_t home;  /* the ID of the thread's own stack; 0 until it is needed */
	uint64_t fiber; /* the ID of the fiber that the thread runs, or 0 */
	uint32_t base;  /* how many frames lie beneath the fiber's; 0 without one */
	uint32_t calls; /* likewise for the untraced calls */
	const void *last_from, *last_to;
} self;

static uint64_t current_stack(void)
{
	if (!self.home)
		self.home = ++last_stack;
	return self.fiber ? self.fiber : self.home;
}

/* Acquires the thread only if it has a row already. */
static struct thread *acquire(void)
{
	if (!thread_self || !recording_includes(RECORD_USER))
		return NULL;
	thread_is_preempted = false;
	return thread_acquire();
}

/* Whether a signal handler has interrupted an event, or the tracer itself is calling. */
static bool is_within_event(void)
{
	return !thread_self && thread_has_row() && recording_includes(RECORD_USER);
}

/* Frames are copied only for a fiber or for a stack that is being left; any other stack still has them open. */
static void save(const struct thread *thread, struct jump_target *target, bool is_leaving)
{
	target->stack = 0;
	target->hidden = thread_hidden;
	target->depth = thread && thread->depth > self.base ? thread->depth - self.base : 0;
	target->kept = is_leaving || self.fiber ? target->depth : 0;
	const struct function_table *table = thread ? function_table_of(thread) : NULL;
	target->calls = table && table->open.count > self.calls ? (uint32_t)table->open.count - self.calls : 0;
	target->kept_calls = is_leaving || self.fiber ? target->calls : 0;
	uint32_t *words = jump_target_reserve(target, target->kept + 2 * (size_t)target->kept_calls);
	if (!words)
		return;
	if (table) {
		struct untraced_call *calls = mempcpy(words, thread->frames + self.base, target->kept * sizeof *words);
		for (uint32_t i = 0; i < target->kept_calls; i++) {
			calls[i] = table->open.items[self.calls + i];
			calls[i].depth -= self.base;
		}
	}
	target->stack = current_stack();
}

/* Closes the functions that a jump skips. A skipped call of MPI or of the C library closes its own frame. */
static void close_skipped(struct thread *thread, uint32_t floor, uint64_t ticks)
{
	uint32_t depth = thread->depth;
	while (depth > floor && definition_of(thread->frames[depth - 1])->type == TYPE_USER_FUNCTION)
		depth--;
	thread_unwind(thread, depth, ticks);
}

static void arrive(struct thread *thread, const struct jump_target *target)
{
	uint64_t ticks = clock_ticks();
	bool stays = target->stack == current_stack(), comes_home = target->stack == self.home;
	if (!stays) {
		if (thread && self.fiber) {
			throttle_unwind(thread, self.calls);
			ticks = thread_unwind(thread, self.base, ticks);
		}
		self.fiber = comes_home ? 0 : target->stack;
		self.base = comes_home || !thread ? 0 : thread->depth;
		self.calls = comes_home || !thread ? 0 : (uint32_t)function_table_of(thread)->open.count;
	}
	if (!thread)
		return;
	const uint32_t *words = jump_target_words(target);
	if (stays || comes_home) {
		throttle_unwind(thread, self.calls + target->calls);
		close_skipped(thread, self.base + target->depth, ticks);
	} else {
		thread_reopen(thread, words, target->kept, ticks);
		throttle_reopen(thread, (const void *)(words + target->kept), target->kept_calls, self.base);
	}
	thread_release(thread);
}

/* The interrupted event continues if its stack is resumed, so no other event may be recorded until then. */
static void wait_for_preempted(void)
{
	thread_is_preempted = true;
	say_once("preempted", "a signal handler switched stacks while an event was being recorded; the thread records "
	                      "nothing until that handler returns.");
}

void tracecc_before_setjmp(const void *buffer)
{
	struct jump_target *target = recording_includes(RECORD_USER) ? jump_target_get(buffer) : NULL;
	if (!target)
		return;
	struct thread *thread = is_within_event() && !thread_hidden ? thread_acquire() : acquire();
	if (thread || !is_within_event())
		save(thread, target, false);
	else
		target->stack = 0;
	if (thread)
		thread_release(thread);
}

void tracecc_before_longjmp(const void *buffer)
{
	const struct jump_target *target = recording_includes(RECORD_USER) ? jump_target_find(buffer) : NULL;
	if (!target || !target->stack)
		return;
	if (!is_within_event()) {
		arrive((target->kept || target->kept_calls) && !thread_has_row() ? thread_acquire() : acquire(),
		       target);
	} else if (target->stack == current_stack()) {
		thread_hidden = target->hidden;
		arrive(thread_reclaim(), target);
	} else if (!thread_is_preempted) {
		wait_for_preempted();
	}
}

void tracecc_before_swapcontext(const void *from, const void *to)
{
	if (!recording_includes(RECORD_USER) || (thread_self && thread_runs_virtual(thread_self)))
		return;
	const struct jump_target *target = jump_target_find(to);
	if (from == self.last_from && to == self.last_to && target && target->stack == current_stack())
		return; /* both --wrap and tracerun reported this switch */
	self.last_from = from;
	self.last_to = to;

	struct jump_target *origin = jump_target_get(from);
	struct thread *thread = is_within_event() ? thread_acquire() : acquire();
	bool is_preempted = !thread && is_within_event();
	if (origin && is_preempted)
		origin->stack = 0;
	else if (origin)
		save(thread, origin, true);
	if (thread)
		thread_release(thread);
	if (is_preempted)
		wait_for_preempted();
	else
		tracecc_before_longjmp(to);
}

void tracecc_before_vfork(void)
{
	thread_expect_child();
}

void tracecc_before_unshare(int flags)
{
	if (flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM))
		background_dismiss();
}

void tracecc_before_setns(int kinds)
{
	if (!kinds || kinds & ~(CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWPID | CLONE_NEWCGROUP))
		background_dismiss();
}

/* makecontext takes ints, but the C library passes whole registers, and programs pass pointers. */
enum { FEW_ARGUMENTS = 8, MOST_ARGUMENTS = 128 };

#define SPREAD_8(array, first)                                                                        \
	array[first], array[(first) + 1], array[(first) + 2], array[(first) + 3], array[(first) + 4], \
		array[(first) + 5], array[(first) + 6], array[(first) + 7]
#define SPREAD_32(array, first)                                                              \
	SPREAD_8(array, first), SPREAD_8(array, (first) + 8), SPREAD_8(array, (first) + 16), \
		SPREAD_8(array, (first) + 24)

#define SPREAD_128(array) SPREAD_32(array, 0), SPREAD_32(array, 32), SPREAD_32(array, 64), SPREAD_32(array, 96)

typedef void fiber_function(long first, ...);

static void run_fiber(fiber_function *function, const ucontext_t *link, long a, long b, long c, long d, long e, long f,
                      long g, long h)
{
	function(a, b, c, d, e, f, g, h);
	if (link)
		tracecc_before_longjmp(link);
}

/* It takes two kilobytes more of the fiber's stack. */
static void run_fiber_of_many(fiber_function *function, const ucontext_t *link, long count, ...)
{
	long all[MOST_ARGUMENTS] = {0};
	va_list arguments;
	va_start(arguments, count);
	for (int i = 0; i < count; i++)
		all[i] = va_arg(arguments, long);
	va_end(arguments);
	function(SPREAD_128(all));
	if (link)
		tracecc_before_longjmp(link);
}

static __attribute__((noinline)) void make_with_many(context_maker *make, ucontext_t *context, void (*function)(void),
                                                     int count, va_list arguments, bool is_followed)
{
	long all[MOST_ARGUMENTS] = {0}, taken = 0;
	for (; taken < count && taken < MOST_ARGUMENTS; taken++)
		all[taken] = va_arg(arguments, long);
	if (is_followed)
		make(context, (void (*)(void))run_fiber_of_many, 3 + (int)taken, function, context->uc_link, taken,
		     SPREAD_128(all));
	else
		make(context, function, count, SPREAD_128(all));
}

void tracecc_makecontext(context_maker *make, ucontext_t *context, void (*function)(void), int count, va_list arguments)
{
	struct jump_target *target = recording_includes(RECORD_USER) ? jump_target_get(context) : NULL;
	if (target) {
		target->stack = ++last_stack;
		target->depth = target->kept = target->calls = target->kept_calls = 0;
	}
	if (!target || count > FEW_ARGUMENTS) {
		make_with_many(make, context, function, count, arguments, target);
		return;
	}
	long few[FEW_ARGUMENTS] = {0};
	for (int i = 0; i < count; i++)
		few[i] = va_arg(arguments, long);
	make(context, (void (*)(void))run_fiber, 2 + FEW_ARGUMENTS, function, context->uc_link, SPREAD_8(few, 0));
}
