/* bursts.h: a row in burst mode. Its words pass through the filter in its slot on their way to the spool. */
#ifndef RUNTIME_CORE_MODES_BURSTS_H
#define RUNTIME_CORE_MODES_BURSTS_H

#include "runtime/core/record/thread.h"
#include "spool/burst/filter.h"

/* Sets up the filter, for the row's `burst_ns`. `after_detail`: the process has recorded in another mode. */
void bursts_open(struct thread *thread, bool after_detail);

/* As burst_filter_run, until all is taken. With the row's lock. False if the spool did not take the result. */
bool bursts_take(struct thread *thread, const uint64_t *words, size_t count, uint64_t position,
                 const struct replay_end *end);

#endif
