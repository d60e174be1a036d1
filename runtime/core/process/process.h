/* process.h: the life of a process's recording. It starts with the first event and ends at MPI_Finalize or exit. */
#ifndef RUNTIME_CORE_PROCESS_PROCESS_H
#define RUNTIME_CORE_PROCESS_PROCESS_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/core/api.h"
#include "settings/settings.h"

struct thread;

/* Reads the settings and starts the clock, once. A program that links the core has it called before main. */
const struct settings *process_settings(void) CORE_API(process_settings);

/* The bits of the sources that are left out; all of them when nothing more will be recorded. */
extern _Atomic unsigned recording_ignored CORE_API(process_ignored);

HOT_INLINE bool recording_includes(enum record_source source)
{
	return !(atomic_load_explicit(&recording_ignored, memory_order_relaxed) & source);
}

/* What is left out although its source stays at work. The MPI layer does so to keep later messages matched, and to
 * know which calls to the C library are MPI's own. */
enum muted { MUTED_MPI = 1 << 0, MUTED_CALLERS = 1 << 1, MUTED_COUNTERS = 1 << 2, MUTED_SAMPLES = 1 << 3 };
extern _Atomic unsigned recording_muted CORE_API(process_muted);

HOT_INLINE bool recording_mutes(enum muted what)
{
	return UNLIKELY(atomic_load_explicit(&recording_muted, memory_order_relaxed) & what);
}

/* Whether any thread has had a row. */
bool process_has_begun(void) CORE_API(process_has_begun);

/* Defined by tracerun's library, if that is loaded: whether this process only starts the program, or helps it. */
bool preload_declines(void) CORE_API(preload_declines) __attribute__((weak));

/* These act on all threads. The caller's thread must not be acquired. */
void process_pause(bool paused) CORE_API(process_pause);
void process_end_recording(void) CORE_API(process_end_recording);

/* The process's rank, and how many there are: the launcher's word until MPI_Init. 0 of 1 without MPI. */
uint32_t process_rank(void) CORE_API(process_rank);
uint32_t process_ranks(void) CORE_API(process_ranks);

enum boundary {
	BOUNDARY_FRAME,  /* a source opened or closed a frame */
	BOUNDARY_LATE,   /* a deferred unwinding closed one, perhaps long ago */
	BOUNDARY_TRACER, /* a flush or a pause begins or ends */
};

/* Changes to burst mode with this threshold, or with 0 to detail, on each thread at its next event. Devices' rows keep
 * the mode that they began in. It does nothing in profile mode. */
void process_keep_bursts(uint64_t shortest_ns) CORE_API(process_keep_bursts);

/* What a source of events wants to hear of. Any function may be NULL. */
struct observer {
	/* On the thread itself, which is acquired. */
	void (*thread_begin)(struct thread *thread);
	void (*thread_end)(struct thread *thread);
	/* After each frame that opens or closes outside a pause; it may add values. All but BOUNDARY_FRAME may come
	 * in a signal handler, and for the main row before its thread began, on another thread. */
	void (*boundary)(struct thread *thread, uint64_t ticks, enum boundary kind);
	/* Just before recording ends, on a thread that is not acquired. */
	void (*finish)(void);
	struct observer *next;
	/* Does the work of `boundary` and records nothing, so that its cost can be measured. Returns the time after. */
	uint64_t (*rehearse)(uint64_t ticks);
};

/* Call it from a constructor, so that no thread has begun. */
void observer_add(struct observer *observer) CORE_API(process_observe);

#endif
