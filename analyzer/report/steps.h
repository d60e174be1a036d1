/* steps.h: when each iteration of the main loop begins and ends. */
#ifndef ANALYZER_REPORT_STEPS_H
#define ANALYZER_REPORT_STEPS_H

#include "analyzer/analyses/loops/loops.h"
#include "base/json.h"

/* Writes the member `steps` of a `Verdict` or a `RunData`. */
void steps_write(const struct loops *loops, struct json *json);

#endif
