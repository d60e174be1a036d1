/* loops.h: a run's loops as text, CSV or JSON. */
#ifndef ANALYZER_WRITE_LOOPS_H
#define ANALYZER_WRITE_LOOPS_H

#include "analyzer/analyses/loops/loops.h"
#include "base/table.h"

void loops_write(const struct loops *loops, enum format format, FILE *file);

#endif
