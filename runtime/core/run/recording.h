/* recording.h: whether the process records, and what. */
#ifndef RUNTIME_CORE_RUN_RECORDING_H
#define RUNTIME_CORE_RUN_RECORDING_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/core/api.h"
#include "settings/settings.h"
#include "spool/format.h"

extern struct settings recording_settings;

extern _Atomic enum recording_phase {
	PHASE_READY, /* nothing has been recorded */
	PHASE_RECORDING,
	PHASE_STOPPED, /* nothing more will be */
} recording_phase;

/* The spool has been merged or left for the user, or it belongs to the process's parent. */
extern bool recording_is_finished;

/* The bits of the sources that are left out; all bits once nothing more will be recorded. */
extern _Atomic unsigned recording_ignored CORE_API(process_ignored);

HOT_INLINE bool recording_includes(enum record_source source)
{
	return !(atomic_load_explicit(&recording_ignored, memory_order_relaxed) & source);
}

/* A muted source keeps working but shows no events. The MPI layer must, to keep later messages matched and to know
 * which calls to the C library are MPI's own. */
enum muted { MUTED_MPI = 1 << 0, MUTED_CALLERS = 1 << 1, MUTED_COUNTERS = 1 << 2, MUTED_SAMPLES = 1 << 3 };
extern _Atomic unsigned recording_muted CORE_API(process_muted);

HOT_INLINE bool recording_mutes(enum muted what)
{
	return UNLIKELY(atomic_load_explicit(&recording_muted, memory_order_relaxed) & what);
}

/* Stops recording for good, keeps what there is, and calls `recording_on_stop` if that is set. Needs the lock. */
void recording_stop(enum cut_short why);
extern void (*recording_on_stop)(enum cut_short why);

/* Likewise after a failure, of which it tells the user. Returns false. */
bool recording_fail(const char *subject, const char *cause, const char *advice);

/* Defined only if tracerun's library is loaded: true in a shell or a launcher, which is not to be traced. */
bool preload_declines(void) CORE_API(preload_declines) __attribute__((weak));

#endif
