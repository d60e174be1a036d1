/* outbox.h: the bytes on their way to the events file. They wait in pages of the live file, so they outlive kill -9,
 * until the writer, a thread of the tracer's, has written them. A recording thread only copies its chunk. It writes, or
 * waits for the writer, only when no page is free, so nothing depends on there being a writer.
 *
 * Calls need the lock, except the writer's. Those that return an int give 0 or an errno value. After one error, all
 * fail. */
#ifndef RUNTIME_CORE_FILES_OUTBOX_H
#define RUNTIME_CORE_FILES_OUTBOX_H

#include <sched.h>

#include "runtime/core/files/own_file.h"
#include "spool/format.h"

enum { OUTBOX_MOST_PAGES = 512 };

void outbox_open(struct own_file *events);

/* Takes zeroed slots. There must be at least two before the first append. */
void outbox_add_pages(void *slots, size_t count);

int outbox_append(const void *data, size_t bytes);

/* Returns once the file has all that was appended. */
int outbox_flush(void);

/* How many bytes have been appended. */
uint64_t outbox_end(void);

/* The writer may run wherever a recording thread may, so that it does not take one thread's time for all. */
void outbox_allow_cpus(const cpu_set_t *cpus);

/* The writer's work, for a bare thread (bare_thread.h). */
int outbox_serve(void *unused);

/* The same through the C library, for a file system in LD_PRELOAD. Returns after an idle second; false if for good. */
bool outbox_serve_through_libc(void);

/* From now on the recording threads write. Needs no lock. */
void outbox_end_writer(void);

/* In a forked child: starts again with no pages. */
void outbox_forget(void);

#endif
