/* fork.h: children that go on without exec. If the parent has recorded nothing yet, the child is traced as a run of its
 * own. Otherwise the child shares its parent's rows, open frames and counters, so it records nothing; a warning says so
 * if it does work. */
#ifndef RUNTIME_CORE_PROCESS_FAMILY_FORK_H
#define RUNTIME_CORE_PROCESS_FAMILY_FORK_H

#include <stdbool.h>

/* Once, as the process starts. */
void fork_watch(void);

/* Whether a thread that has no row may take one. In a child, it tells the user whether the child is traced. */
bool fork_admits_event(void);

/* For children.c: this process is traced after all. False if its parent's other threads left that unsafe. */
bool fork_adopt_child(void);

#endif
