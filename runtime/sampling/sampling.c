/* sampling.c: TRACECC_SAMPLING. The signal handler records where the thread is, unless it is within the tracer. */
#include <errno.h>
#include <ucontext.h>

#include "runtime/common/stack.h"
#include "runtime/core/process/process.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/release.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/own_stack.h"
#include "runtime/core/unwind/image.h"
#include "runtime/counters/hooks.h"
#include "runtime/sampling/alarm.h"
#include "runtime/sampling/alarm_signal.h"
#include "runtime/sampling/hooks.h"
#include "runtime/sampling/signal_stack.h"
#include "runtime/sampling/source.h"
#include "runtime/sampling/thread_scan.h"
#include "runtime/sampling/unsafe_code.h"

#define SMALL_STACK "the program's alternate signal stack is too small for a sample"

extern void __tsan_init(void) __attribute__((weak)), __msan_init(void) __attribute__((weak));

static bool uses_alarms;
static const struct sample_source *other_source;
static uint32_t depth;
static pthread_key_t end_key;
static _Atomic bool has_finished, has_other_events, has_used_ticks;
static const char *_Atomic unsampled_because;

static THREAD_LOCAL struct alarm own_alarm;
static THREAD_LOCAL bool has_begun;

/* The row's cursor after the thread's last sample. */
static THREAD_LOCAL const uint64_t *last_cursor;

static struct stack_frame frame_of(const mcontext_t *machine)
{
#if defined(__x86_64__)
	return (struct stack_frame){(uintptr_t)machine->gregs[REG_RIP], (uintptr_t)machine->gregs[REG_RSP],
	                            (uintptr_t)machine->gregs[REG_RBP], 0, true};
#elif defined(__aarch64__)
	return (struct stack_frame){machine->pc, machine->sp, machine->regs[29], machine->regs[30], true};
#elif defined(__powerpc64__)
	return (struct stack_frame){.pc = machine->gp_regs[32], .was_interrupted = true};
#elif defined(__riscv)
	return (struct stack_frame){.pc = machine->__gregs[REG_PC], .was_interrupted = true};
#else
#error "where does a signal's context keep the program counter?"
#endif
}

static void stop_thread(const char *reason)
{
	alarm_close(&own_alarm);
	unsampled_because = reason;
}

struct interruption {
	struct stack_frame frame;
	uint32_t periods; /* 0 for a signal of the other source */
};

/* Acquiring the thread closes a wait that has ended meanwhile, such as an OpenMP worker's, at its true time. It also
 * gives a row to a thread that has none. Every sample stands for one period, so a late one is repeated. */
static void take_samples(void *context)
{
	const struct interruption *interruption = context;
	bool is_first_event = !rows_first;
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	if (!is_first_event && row_cursor(thread) != last_cursor)
		has_other_events = true;
	bool is_shown = !thread->paused && !recording_mutes(MUTED_SAMPLES);
	if (is_shown && !interruption->periods)
		other_source->record(thread, &interruption->frame);
	for (uint32_t i = 0; is_shown && i < interruption->periods; i++) {
		struct stack_frame frame = interruption->frame;
		thread_mark(thread, 0, clock_ticks());
		counters_read(thread, 0);
		stack_record(thread, &frame, 1 + depth, TYPE_SAMPLE + depth);
	}
	last_cursor = row_cursor(thread);
	thread_release(thread);
}

/* Only the tracer's own work blocks the signal that cancels threads. Taking a row may allocate. */
static bool can_sample(const ucontext_t *context, uintptr_t pc)
{
	return !(*(const uint64_t *)&context->uc_sigmask & SIGNAL_BIT(SIGNAL_CANCEL)) &&
	       (thread_has_row() ? thread_self != NULL : !unsafe_code_contains(pc));
}

static void sample(struct interruption *interruption)
{
	image_avoids_lock = unsafe_code_contains(interruption->frame.pc);
	if (signal_stack_is_in_use())
		take_samples(interruption);
	else
		own_stack_run(take_samples, interruption);
	image_avoids_lock = false;
}

static void handle(siginfo_t *signal, ucontext_t *context)
{
	int error = errno;
	struct interruption interruption = {frame_of(&context->uc_mcontext), alarm_periods(&own_alarm, signal)};
	if (has_finished) {
		alarm_close(&own_alarm);
	} else if (interruption.periods) {
		if (can_sample(context, interruption.frame.pc))
			sample(&interruption);
		if (own_alarm.is_on_timer && alarm_needs_event())
			has_used_ticks = true;
		if (!alarm_go_on(&own_alarm, interruption.periods))
			stop_thread("it slept so often that samples would have slowed it, on a kernel of this age");
	} else if (other_source && other_source->has_sent(signal)) {
		if (can_sample(context, interruption.frame.pc))
			sample(&interruption);
		other_source->go_on();
	} else if (!has_begun && thread_scan_has_sent(signal)) {
		interruption.periods = 1;
		if (can_sample(context, interruption.frame.pc))
			sample(&interruption);
		else
			thread_scan_repeat(signal);
		signal_stack_keep(context);
	}
	errno = error;
}

static void begin_thread(void)
{
	if (has_begun || has_finished)
		return;
	int error = errno;
	has_begun = true;
	thread_scan_skip(true);
	alarm_signal_retake();
	pthread_setspecific(end_key, &own_alarm);
	const char *failure = !signal_stack_begin() ? SMALL_STACK : uses_alarms ? alarm_open(&own_alarm) : NULL;
	if (failure)
		stop_thread(failure);
	else
		alarm_start(&own_alarm);
	errno = error;
}

static void end_thread(void *alarm)
{
	uint64_t blocked = signals_block(SIGNAL_BIT(ALARM_SIGNAL));
	alarm_close(alarm);
	signal_stack_end();
	thread_scan_skip(false);
	signals_restore(blocked);
}

static void begin_row(struct thread *thread)
{
	if (depth)
		stack_begin(thread);
	begin_thread();
}

static void after_creation(void)
{
	static _Atomic bool is_done;
	if (is_done)
		return;
	alarm_signal_retake();
	alarm_start(&own_alarm);
	if (other_source) {
		HOLD(NULL);
		other_source->go_on();
	}
	is_done = true;
}

static void check_signal_stack(const stack_t *stack)
{
	if (alarm_is_open(&own_alarm) && !signal_stack_suffices(stack))
		stop_thread(SMALL_STACK);
}

static bool has_only_samples(void)
{
	return !has_other_events && !rows_first->next && row_cursor(rows_first) == last_cursor;
}

/* A child inherits no timer, and may create one of its own with the same number. */
static void forget_alarm(void)
{
	own_alarm = (struct alarm){0};
	has_finished = true;
}

static void finish(void)
{
	if (atomic_exchange(&has_finished, true))
		return;
	bool lost_signal = alarm_signal_retake();
	struct thread *thread = lost_signal || unsampled_because || has_used_ticks ? thread_acquire() : NULL;
	if (!thread)
		return;
	if (lost_signal)
		definition_note("sampling stopped when the C library made a thread of its own");
	if (unsampled_because)
		definition_note("some thread was not sampled to its end: %s", unsampled_because);
	if (has_used_ticks)
		definition_note(
			"some samples were taken together at a tick of the kernel, since their thread slept very "
			"often or perf events are not available");
	thread_release(thread);
}

static const char *take_signal(void)
{
	static const struct sampling_hooks hooks = {begin_thread, after_creation, check_signal_stack, has_only_samples};
	static struct observer observer = {.thread_begin = begin_row, .thread_end = stack_end, .finish = finish};
	if (sampling_hooks)
		return NULL;
	if (__tsan_init || __msan_init)
		return "a thread or memory sanitizer cannot be interrupted";
	if (pthread_key_create(&end_key, end_thread) != 0)
		return "the program uses all keys for thread-specific data";
	unsafe_code_find();
	pthread_atfork(NULL, NULL, forget_alarm);
	alarm_signal_handle(handle);
	observer_add(&observer);
	sampling_hooks = &hooks;
	return NULL;
}

const char *sampling_add_source(const struct sample_source *source)
{
	other_source = source;
	return take_signal();
}

const char *sampling_open_event(const struct perf_event_attr *event, int leader, int *fd)
{
	return alarm_open_event(event, gettid(), leader, fd);
}

static const char *prepare(const struct sampling *sampling)
{
	const char *failure = alarm_configure(sampling);
	if (failure || (failure = alarm_open(&own_alarm)))
		return failure;
	alarm_close(&own_alarm);
	if ((failure = take_signal()))
		return failure;
	uses_alarms = true;
	/* tracerun tells of each new thread, and so leaves a serial program serial. */
	if (!sampling->is_automatic)
		thread_scan_start();
	return NULL;
}

__attribute__((constructor)) static void start(void)
{
	const struct settings *settings = process_settings();
	if (release_is_foreign() || !settings->sampling.period)
		return;
	depth = settings->callers == DEPTH_AUTO ? DEPTH_MOST : settings->callers;
	const char *failure = prepare(&settings->sampling);
	if (failure && !settings->sampling.is_automatic)
		say_once("sampling", "TRACECC_SAMPLING is ignored, and the rest is recorded: %s%s%s.",
		         settings->sampling.counter, *settings->sampling.counter ? ": " : "", failure);
}
