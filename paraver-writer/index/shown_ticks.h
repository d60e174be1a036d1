/* shown_ticks.h: the ticks at which a trace shows a row's events. Readings of a clock may be equal, so some are moved. */
#ifndef PARAVER_WRITER_INDEX_SHOWN_TICKS_H
#define PARAVER_WRITER_INDEX_SHOWN_TICKS_H

#include "paraver-writer/index/spooled_process.h"
#include "spool/replay.h"

/* Whether moving an event by a nanosecond takes it no further than that. */
static inline bool shown_ticks_are_fine(const struct spooled_process *process)
{
	return process->ticks_in_ns > 1;
}

/* As replay_tick; `previous_word` is the last timed one. A frame lasts a nanosecond at least, since Paraver does not count
 * a call of no length. So does the gap before a repeated MPI call, or prv2dim would give its messages to the call before. */
REPLAY_INLINE bool shown_ticks_advance(const struct spooled_process *process, struct replay_clock *clock,
                                       uint64_t previous_word, const uint64_t *words)
{
	unsigned operation = spool_operation(*words), previous = spool_operation(previous_word);
	if ((operation == OP_LEAVE && previous == OP_ENTER) ||
	    (operation == OP_ENTER && previous == OP_LEAVE && spooled_details_of(process, *words) &&
	     shown_ticks_are_fine(process)))
		clock->ticks += process->ticks_in_ns;
	return replay_tick(clock, words);
}

#endif
