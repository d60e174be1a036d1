/* scout.h: finds the threads that compute but never record an event, and so would never be sampled.
 *
 * A helper lists the process's threads. One that has no alarm gets a single signal once it has computed for a while. */
#ifndef RUNTIME_SAMPLING_SCOUT_H
#define RUNTIME_SAMPLING_SCOUT_H

#include <signal.h>
#include <stdbool.h>

void scout_start(void);

/* These are safe in a signal handler. */

/* Says whether the calling thread has an alarm of its own. */
void scout_spare(bool spared);

/* For a thread without an alarm. */
bool scout_has_sent(const siginfo_t *signal);

/* Asks for another signal, when this one came at a bad moment. */
void scout_repeat(const siginfo_t *signal);

#endif
