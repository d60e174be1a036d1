/* thread_scan.h: finds the threads that compute but never record an event, and so would never be sampled.
 *
 * A background thread lists the process's threads. One that has no alarm gets a single signal once it has computed for
 * a while. */
#ifndef RUNTIME_SAMPLING_THREAD_SCAN_H
#define RUNTIME_SAMPLING_THREAD_SCAN_H

#include <signal.h>
#include <stdbool.h>

void thread_scan_start(void);

/* These are safe in a signal handler. */

/* Leaves the calling thread out of the scan while it has an alarm of its own. */
void thread_scan_skip(bool skipped);

/* Whether the scan sent this signal, to a thread without an alarm. */
bool thread_scan_has_sent(const siginfo_t *signal);

/* Asks for another signal, when this one came at a bad moment. */
void thread_scan_repeat(const siginfo_t *signal);

#endif
