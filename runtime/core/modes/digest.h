/* digest.h: what burst and profile mode do with a row's words in place of spooling them. Each row is digested under a
 * lock of its own, so that threads do not wait for each other. None of these calls malloc. */
#ifndef RUNTIME_CORE_MODES_DIGEST_H
#define RUNTIME_CORE_MODES_DIGEST_H

#include "runtime/core/record/thread.h"
#include "runtime/core/system/hold.h"

/* The threshold that rows should have, in nanoseconds; 0 for detail. */
extern _Atomic uint64_t digest_burst_ns;

/* Gives a new row the process's mode. With the core's lock, which no other call here may be made with. */
void digest_open(struct thread *thread);

/* These three are for the row's own thread. */

/* Says on the line of the row's OP_BEGIN that it is in burst mode. */
void digest_announce(struct thread *thread);

/* Changes between detail and bursts, or to another threshold, if the process has. */
void digest_follow(struct thread *thread);

/* False if recording has stopped. */
bool digest_empty_block(struct thread *thread);

/* Takes the row's words so far, if it is not in detail. Any thread may call it. */
void digest_catch_up(struct thread *thread);

/* Likewise, once recording has stopped, and ends the row. False if the spool could not take it. */
bool digest_finish(struct thread *thread);

/* Keeps others from digesting the row. It is taken before the core's lock. */
void digest_lock(const struct thread *thread, struct hold *hold);
void digest_unlock(const struct thread *thread, const struct hold *hold);

#endif
