/* pause.h: the log of the process's pauses and resumptions, together called switches. A row shows them when its thread
 * is next acquired. */
#ifndef RUNTIME_CORE_RECORD_PAUSE_H
#define RUNTIME_CORE_RECORD_PAUSE_H

#include "runtime/core/record/row.h"

/* Recording is paused while any of these applies. */
enum pause_reason { PAUSE_PROGRAM = 1 << 0, PAUSE_WINDOW = 1 << 1, PAUSE_RANK = 1 << 2 };

/* Adds or removes a reason. If that makes a switch, it alerts the rows. It takes the lock. */
void pause_set(enum pause_reason reason, bool applies);

/* A thread that is idle through more than half as many switches shows only the last of them. */
enum { PAUSE_LOG_SIZE = 256 };

/* Switch number n came at ticks[n % PAUSE_LOG_SIZE], and is a pause if n is even. */
extern struct pause_log {
	_Atomic uint64_t count, ticks[PAUSE_LOG_SIZE];
} pause_log;

/* The first of the log's `count` switches that the row has yet to show. */
static inline uint64_t pause_first_missed(const struct thread *thread, uint64_t count)
{
	uint64_t first = thread->last_switch, missed = count - first;
	return missed > PAUSE_LOG_SIZE / 2 ? first + ((missed - PAUSE_LOG_SIZE / 2) & ~1ULL) : first;
}

/* When recording ends: the switches that an idle thread missed, as words, and the unwinding that is due after them. */
struct pause_backlog {
	uint64_t unwind_ticks;
	size_t count;
	uint64_t words[3 * PAUSE_LOG_SIZE];
};
struct pause_backlog pause_backlog_of(const struct thread *thread);

#endif
