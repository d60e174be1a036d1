/* addresses.c: addresses in TRACECC_RECORD. Records each sampled page fault, load and store with the object that holds its
 * address and the code that made it. */
#include "runtime/addresses/objects.h"
#include "runtime/addresses/samplers.h"
#include "runtime/core/process/process.h"
#include "runtime/core/run/release.h"
#include "runtime/core/run/say.h"
#include "runtime/sampling/source.h"

static const char *lack_of_precision;

struct interrupted_thread {
	struct thread *thread;
	const struct stack_frame *frame;
};

static void record_access(struct thread *thread, const struct address_sample *sample)
{
	thread_value(thread, TYPE_MEMORY_LEVEL, sample->level);
	thread_value(thread, TYPE_MEMORY_LEVEL_OUTCOME, sample->in_level);
	thread_value(thread, TYPE_TLB_OUTCOME, sample->in_tlb);
	if (sample->cycles)
		thread_value(thread, TYPE_ACCESS_CYCLES, (int64_t)sample->cycles);
}

/* A fault's instruction runs again after the signal, so its callers are known. If the thread has moved on, as it has after a
 * load, the fault came while the tracer blocked signals. */
static void record_sample(void *context, const struct address_sample *sample, uint32_t faults)
{
	static _Atomic bool has_thinned;
	const struct interrupted_thread *interrupted = context;
	struct thread *thread = interrupted->thread;
	struct stack_frame frame =
		faults ? *interrupted->frame : (struct stack_frame){.pc = sample->instruction, .was_interrupted = true};
	if (frame.pc != sample->instruction || stack_is_tracers((const void *)frame.pc) ||
	    stack_is_tracers((const void *)sample->address))
		return;
	struct memory_object object = objects_find(sample->address);
	uint32_t code = objects_own_code(&frame, TYPE_ACCESSING_CODE);
	if (faults > 1 && !atomic_exchange(&has_thinned, true))
		definition_note(PARAVER_ADDRESSES_NOTE
		                "a thread with many page faults went on with one in %u, so their counts are estimates; "
		                "TRACECC_THROTTLE=0 records all",
		                faults);

	thread_mark(thread, 0, clock_ticks());
	thread_value(thread, sample->type, (int64_t)sample->address);
	if (!faults)
		record_access(thread, sample);
	else if (faults > 1)
		thread_value(thread, TYPE_FAULTS_IN_SAMPLE, faults);
	thread_note(thread, object.id);
	if (object.caller)
		thread_note(thread, object.caller);
	thread_note(thread, code);
}

static void record(struct thread *thread, const struct stack_frame *frame)
{
	HOLD(NULL);
	samplers_read(record_sample, &(struct interrupted_thread){thread, frame});
}

static void describe_precision(void)
{
	static const char *const levels[] = {"other (uncacheable or I/O)",
	                                     "L1 cache",
	                                     "Line Fill Buffer (LFB)",
	                                     "L2 cache",
	                                     "L3 cache",
	                                     "Remote cache (1 hop)",
	                                     "Remote cache (2 hops)",
	                                     "DRAM (local)",
	                                     "DRAM (remote, 1 hop)",
	                                     "DRAM (remote, 2 hops)"},
				 *const outcomes[] = {"N/A", "hit", "miss"};
	if (lack_of_precision)
		definition_note(PARAVER_ADDRESSES_NOTE "loads or stores are not sampled: %s", lack_of_precision);
	for (int level = LEVEL_OTHER; level <= LEVEL_FAR_MEMORY; level++)
		definition_label_value(TYPE_MEMORY_LEVEL, level, levels[level]);
	for (int outcome = LOOKUP_UNKNOWN; outcome <= LOOKUP_MISS; outcome++) {
		definition_label_value(TYPE_MEMORY_LEVEL_OUTCOME, outcome, outcomes[outcome]);
		definition_label_value(TYPE_TLB_OUTCOME, outcome, outcomes[outcome]);
	}
}

static void begin_thread(struct thread *thread)
{
	static _Atomic bool is_described;
	HOLD(NULL);
	if (!atomic_exchange(&is_described, true))
		describe_precision();
	stack_begin(thread);
	objects_begin_thread();
	const char *failure = samplers_open();
	if (failure)
		definition_note(PARAVER_ADDRESSES_NOTE "some thread was not sampled: %s", failure);
}

static void end_thread(struct thread *thread)
{
	HOLD(NULL);
	samplers_close();
	objects_end_thread();
	stack_end(thread);
}

static void stop_following_blocks(void)
{
	address_hooks = NULL;
}

/* Another thread of the parent may have held a table's lock. */
static void stop_in_child(void)
{
	stop_following_blocks();
	samplers_forget();
}

__attribute__((constructor)) static void start(void)
{
	static const struct sample_source source = {samplers_have_sent, record, samplers_go_on};
	static struct observer observer = {
		.thread_begin = begin_thread, .thread_end = end_thread, .finish = stop_following_blocks};
	const struct settings *settings = process_settings();
	if (release_is_foreign())
		return;
	const char *failure = samplers_choose(settings->throttle, &lack_of_precision);
	if (failure || (failure = sampling_add_source(&source))) {
		say_once("addresses", "addresses in TRACECC_RECORD is ignored, and the rest is recorded: %s.", failure);
		return;
	}
	pthread_atfork(NULL, NULL, stop_in_child);
	observer_add(&observer);
	address_hooks = &objects_hooks;
}
