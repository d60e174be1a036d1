/* thread_findings.h: the time that threads lose to uneven work, serial code, OpenMP, I/O and accelerators. */
#ifndef ANALYZER_ANALYSES_EFFICIENCY_THREAD_FINDINGS_H
#define ANALYZER_ANALYSES_EFFICIENCY_THREAD_FINDINGS_H

#include "analyzer/analyses/efficiency/finding_list.h"

/* With `within_tasks`, a thread's work is compared only with that of its own task's threads. */
void thread_findings_add(struct finding_list *list, bool within_tasks);

#endif
