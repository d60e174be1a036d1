/* profiler.h: a row in profile mode. It tells a profile_row what the row's records in a trace would say. */
#ifndef RUNTIME_CORE_MODES_PROFILER_H
#define RUNTIME_CORE_MODES_PROFILER_H

#include "profile/profile.h"
#include "runtime/core/record/thread.h"
#include "spool/replay.h"

/* `words` are the row's from `position` on; those that it has seen are skipped. With the row's lock. */
void profiler_take(const struct thread *thread, const uint64_t *words, size_t count, uint64_t position,
                   const struct replay_end *end);

/* A copy of what the row has gathered, as if it ended now, unless it has; or NULL. With the row's lock. */
struct profile_row *profiler_copy(const struct thread *thread);

/* The value by which a profile_row knows a definition. That of its line is its number. */
int64_t profiler_value(const struct definition *definition);

#endif
