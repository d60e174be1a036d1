/* children.h: child processes, such as those of Python's multiprocessing, that record for their parent's trace.
 *
 * Each is a further task. It adds its file to a list in the spool folder, and its place there is its number. The first
 * process merges all the files at its exit. MPI numbers the tasks of a job, so a rank's child writes a trace of its own,
 * and so does a child that outlives the first process. */
#ifndef RUNTIME_CORE_PROCESS_FAMILY_CHILDREN_H
#define RUNTIME_CORE_PROCESS_FAMILY_CHILDREN_H

#include <stdbool.h>

#include "runtime/core/api.h"

/* Call before starting a child, with the thread not acquired. Returns the entry of the environment with which a new
 * program becomes such a child; NULL if children cannot record. */
const char *children_expect(void) CORE_API(children_expect);

/* Whether this process is such a child, and records nothing until children_begin. */
bool children_is_waiting(void) CORE_API(children_is_waiting);

/* Starts the child's recording, which exit_before_exec ends. It has no MPI, OpenMP, accelerators, counters or samples. */
bool children_begin(void) CORE_API(children_begin);

/* The rest is for the core, and does not call malloc. */

/* At the start of a process: makes it wait, if the environment names a parent. */
void children_find_parent(void);

/* In a child: whether the first process has yet to merge. */
bool children_parent_merges(void);

/* In the first process: closes the list, and returns the files of the children that have ended, up to a NULL. Returns
 * NULL if there are none. */
const char *const *children_files(void);

#endif
