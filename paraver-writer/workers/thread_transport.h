/* thread_transport.h: workers that are threads of one process. */
#ifndef PARAVER_WRITER_WORKERS_THREAD_TRANSPORT_H
#define PARAVER_WRITER_WORKERS_THREAD_TRANSPORT_H

#include "base/transport.h"

enum { THREAD_TRANSPORT_MOST = 64 };

/* Runs `work` on the caller, as worker 0, and on as many more threads as can be started, up to `workers` in all.
 * The new threads take no signals. */
void thread_transport_run(int workers, void (*work)(struct transport *transport, void *context), void *context);

/* How many workers suit this process and so many bytes of spool. */
int thread_transport_workers(uint64_t bytes);

#endif
