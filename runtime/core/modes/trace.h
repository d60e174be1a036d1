/* trace.h: trace mode: a row's words go to the events file as they are. */
#ifndef RUNTIME_CORE_MODES_TRACE_H
#define RUNTIME_CORE_MODES_TRACE_H

#include "runtime/core/record/mode.h"

extern const struct mode_operations trace_mode;

/* What writing full blocks has cost so far, in ticks a word; 0 before the first. */
double trace_word_cost(void);

/* Burst mode has the same files, and so uses these two as well. They need the lock. */
void trace_start(void);
bool trace_append(struct thread *thread, const uint64_t *words, size_t count, uint64_t unwind_ticks);

#endif
