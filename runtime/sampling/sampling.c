/* sampling.c: TRACECC_SAMPLING. The signal handler records where the thread is, unless it is within the tracer. */
#include <errno.h>
#include <link.h>
#include <ucontext.h>

#include "runtime/callers/stack.h"
#include "runtime/core/code.h"
#include "runtime/core/counters.h"
#include "runtime/core/say.h"
#include "runtime/sampling/alarm.h"

#if defined(__x86_64__)
#define PROGRAM_COUNTER(machine) (machine).gregs[REG_RIP]
#elif defined(__aarch64__)
#define PROGRAM_COUNTER(machine) (machine).pc
#elif defined(__powerpc64__)
#define PROGRAM_COUNTER(machine) (machine).gp_regs[32]
#elif defined(__riscv)
#define PROGRAM_COUNTER(machine) (machine).__gregs[REG_PC]
#else
#error "where does a signal's context keep the program counter?"
#endif

enum { MOST_FRAGILE = 8 };

/* Code in which the stack is not unwound. */
static struct fragile {
	uintptr_t start, bytes;
} fragile[MOST_FRAGILE];

static uint32_t depth;
static _Atomic bool has_finished;

static THREAD_LOCAL struct alarm own_alarm;

/* A throw rewrites the stack as it ends. Before glibc 2.35 the unwinder also takes the loader's lock. */
static int find_fragile(struct dl_phdr_info *object, size_t size, void *count)
{
	(void)size;
	const char *name = basename(object->dlpi_name);
	bool holds_lock = !__GLIBC_PREREQ(2, 35) && (strstr(name, "libc.so") == name || strstr(name, "libpthread.so") ||
	                                             strstr(name, "ld-linux"));
	if (!holds_lock && !strstr(name, "libgcc_s.so") && !strstr(name, "libunwind.so"))
		return 0;
	for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && *(size_t *)count < MOST_FRAGILE)
			fragile[(*(size_t *)count)++] =
				(struct fragile){object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
	return 0;
}

static bool is_fragile(uintptr_t address)
{
	for (const struct fragile *code = fragile; code < fragile + MOST_FRAGILE; code++)
		if (address - code->start < code->bytes)
			return true;
	return false;
}

static void record(struct thread *thread, uintptr_t address)
{
	uintptr_t addresses[1 + MOST_CALLERS] = {address};
	thread_mark(thread, 0, clock_ticks());
	counters_read(thread);
	size_t count = 1 + stack_callers(address, addresses + 1, is_fragile(address) ? 0 : depth);
	for (size_t i = 0; i < count; i++)
		thread_note(thread, code_id(TYPE_SAMPLE + depth, (const void *)addresses[i]));
}

static void take_sample(int number, siginfo_t *signal, void *context)
{
	(void)number;
	if (has_finished || !alarm_has_sent(&own_alarm, signal))
		return;
	int error = errno;
	/* This closes a wait that has ended meanwhile, such as an OpenMP worker's, at its true time. */
	struct thread *thread = thread_acquire();
	if (thread) {
		if (!thread->paused && !process_mutes(MUTED_SAMPLES))
			record(thread, (uintptr_t)PROGRAM_COUNTER(((const ucontext_t *)context)->uc_mcontext));
		thread_release(thread);
	}
	alarm_set(&own_alarm);
	errno = error;
}

static void begin(struct thread *thread)
{
	(void)thread;
	static _Atomic bool has_noted;
	const char *failure = alarm_open(&own_alarm);
	if (failure) {
		say_once("sampling", "a thread is not sampled, and the rest is recorded: %s.", failure);
		definition_note("some thread was not sampled: %s", failure);
	} else if (own_alarm.kind == ALARM_TIMER && !atomic_exchange(&has_noted, true)) {
		definition_note("perf events are not available, so samples are at least one tick of the kernel apart");
	}
	alarm_set(&own_alarm);
}

static void end(struct thread *thread)
{
	(void)thread;
	sigset_t alarms, before;
	sigemptyset(&alarms);
	sigaddset(&alarms, ALARM_SIGNAL);
	pthread_sigmask(SIG_BLOCK, &alarms, &before);
	alarm_close(&own_alarm);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool handler_is(void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action;
	return sigaction(ALARM_SIGNAL, NULL, &action) == 0 && action.sa_sigaction == handler;
}

static void finish(void)
{
	has_finished = true;
	if (handler_is(take_sample))
		return;
	say_once("sampling", "sampling stopped when the program took over SIGURG.");
	definition_note("sampling stopped when the program took over SIGURG");
}

static const char *prepare(const struct sampling *sampling)
{
	const char *failure = alarm_configure(sampling);
	if (failure || (failure = alarm_open(&own_alarm)))
		return failure;
	alarm_close(&own_alarm);
	if (!handler_is(NULL))
		return "the program uses or ignores SIGURG, which sampling needs";

	stack_callers(0, &(uintptr_t){0}, 1);
	dl_iterate_phdr(find_fragile, &(size_t){0});
	struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
	/* Another handler that left by longjmp would leave the thread acquired for good. */
	sigfillset(&action.sa_mask);
	return sigaction(ALARM_SIGNAL, &action, NULL) == 0 ? NULL : strerror(errno);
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
		process_observe(&observer);
}
