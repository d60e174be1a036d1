/* fork.h: children that go on without exec. One whose parent has recorded nothing yet is traced as a run of its own. Any
 * other shares its parent's rows, open frames and counters, so it records nothing, and that is said if it does work. */
#ifndef RUNTIME_CORE_PROCESS_FORK_H
#define RUNTIME_CORE_PROCESS_FORK_H

#include <stdbool.h>

/* Once, as the process starts. */
void fork_watch(void);

/* Whether a thread that has no row may take one. In a child, it says what becomes of the child's work. */
bool fork_admits_event(void);

#endif
