/* profile_mode.h: profile mode: a row's words are added up in memory (profiler.h). The job's profile is written at the end.
 * Until then, in case the job is killed, each process keeps a snapshot of its own profile in the spool folder. */
#ifndef RUNTIME_CORE_MODES_PROFILE_MODE_H
#define RUNTIME_CORE_MODES_PROFILE_MODE_H

#include "base/transport.h"
#include "runtime/core/record/mode.h"

extern const struct mode_operations profile_mode;

/* After recording has ended: combines the ranks' profiles and writes the result, or else leaves a last snapshot. With a
 * transport, every rank calls it, whatever its mode. */
void profile_mode_finish(struct transport *transport);

/* Instead of that, when the ranks cannot meet: writes a last snapshot. Returns its path, or NULL if there is none. */
const char *profile_mode_leave(bool is_at_exit);

#endif
