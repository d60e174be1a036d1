/* profiler.h: in profile mode, replays a row's words into a profile_row. */
#ifndef RUNTIME_CORE_MODES_PROFILER_H
#define RUNTIME_CORE_MODES_PROFILER_H

#include "profile/profile.h"
#include "runtime/core/record/mode.h"
#include "runtime/core/record/thread.h"

/* Skips the words that an earlier call took. Only a device's row has a label. Needs the row's lock. */
void profiler_take(const struct thread *thread, const char *label, struct mode_words given);

/* A copy of the row's profile, closed at the present time if the row is still running; or NULL. Needs the row's lock. */
struct profile_row *profiler_copy(const struct thread *thread);

/* The value under which a profile_row counts a definition. The value of the definition's line is its ID. */
int64_t profiler_value(const struct definition *definition);

#endif
