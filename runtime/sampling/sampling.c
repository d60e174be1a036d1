/* sampling.c: TRACECC_SAMPLING. The signal handler records where the thread is, unless it is within the tracer. */
#include <errno.h>
#include <ucontext.h>

#include "runtime/common/stack.h"
#include "runtime/core/process/process.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/signals.h"
#include "runtime/counters/hooks.h"
#include "runtime/sampling/alarm.h"
#include "runtime/sampling/thread_scan.h"
#include "runtime/sampling/unsafe_code.h"

static uint32_t depth;
static _Atomic bool has_finished;

static THREAD_LOCAL struct alarm own_alarm;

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

/* Acquiring the thread closes a wait that has ended meanwhile, such as an OpenMP worker's, at its true time. It also
 * gives a row and an alarm to a thread that the thread scan found. */
static void take_sample(struct stack_frame *frame)
{
	struct thread *thread = thread_acquire();
	if (!thread)
		return;
	if (!thread->paused && !recording_mutes(MUTED_SAMPLES)) {
		thread_mark(thread, 0, clock_ticks());
		counters_read(thread, 0);
		stack_record(thread, frame, 1 + depth, TYPE_SAMPLE + depth);
	}
	thread_release(thread);
}

static void handle(int number, siginfo_t *signal, void *context)
{
	(void)number;
	if (has_finished)
		return;
	int error = errno;
	struct stack_frame frame = frame_of(&((const ucontext_t *)context)->uc_mcontext);
	if (alarm_has_sent(&own_alarm, signal)) {
		if (!unsafe_code_contains(frame.pc, UNSAFE_LOADER))
			take_sample(&frame);
		alarm_set(&own_alarm);
	} else if (own_alarm.kind == ALARM_CLOSED && thread_scan_has_sent(signal)) {
		if (unsafe_code_contains(frame.pc, UNSAFE_MALLOC))
			thread_scan_repeat(signal);
		else
			take_sample(&frame);
	}
	errno = error;
}

static void begin(struct thread *thread)
{
	static _Atomic bool has_noted;
	if (depth)
		stack_begin(thread);
	thread_scan_skip(true);
	const char *failure = alarm_open(&own_alarm);
	if (failure) {
		say_once("sampling", "a thread is not sampled, and the rest is recorded: %s.", failure);
		definition_note("some thread was not sampled: %s", failure);
	} else if (own_alarm.kind == ALARM_TIMER && !atomic_exchange(&has_noted, true)) {
		definition_note("perf events are not available, so samples are at least one tick of the kernel apart, "
		                "and a thread without events has none");
	}
	alarm_set(&own_alarm);
}

static void note_if_blocked(void)
{
	static _Atomic bool has_noted;
	if (signals_block(0) & signals_pending() & SIGNAL_BIT(ALARM_SIGNAL) && !atomic_exchange(&has_noted, true))
		definition_note("some thread was not sampled while it blocked SIGURG");
}

static void end(struct thread *thread)
{
	note_if_blocked();
	uint64_t blocked = signals_block(SIGNAL_BIT(ALARM_SIGNAL));
	alarm_close(&own_alarm);
	signals_restore(blocked);
	thread_scan_skip(false);
	stack_end(thread);
}

static bool handler_is(void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action;
	return sigaction(ALARM_SIGNAL, NULL, &action) == 0 && action.sa_sigaction == handler;
}

static void finish(void)
{
	has_finished = true;
	if (handler_is(handle))
		return;
	say_once("sampling", "sampling stopped when the program took over SIGURG.");
	definition_note("sampling stopped when the program took over SIGURG");
}

static const char *prepare(const struct sampling *sampling)
{
	const char *failure = alarm_configure(sampling);
	if (failure || (failure = alarm_open(&own_alarm)))
		return failure;
	bool has_perf = own_alarm.kind == ALARM_EVENT;
	alarm_close(&own_alarm);
	if (!handler_is(NULL))
		return "the program uses or ignores SIGURG, which sampling needs";

	unsafe_code_find();
	struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART};
	/* No other handler may jump out of this one, which must set the next alarm. */
	sigfillset(&action.sa_mask);
	sigaction(ALARM_SIGNAL, &action, NULL);
	if (has_perf)
		thread_scan_start();
	return NULL;
}

__attribute__((constructor)) static void start(void)
{
	static struct observer observer = {.thread_begin = begin, .thread_end = end, .finish = finish};
	const struct settings *settings = process_settings();
	depth = settings->callers;
	const char *failure = prepare(&settings->sampling);
	if (failure)
		say_once("sampling", "TRACECC_SAMPLING is ignored, and the rest is recorded: %s%s%s.",
		         settings->sampling.counter, *settings->sampling.counter ? ": " : "", failure);
	else
		observer_add(&observer);
}
