/* survey.h: a quick look at a source and its headers, which spares most files the preprocessing step. */
#ifndef INSTRUMENTER_DRIVER_SURVEY_H
#define INSTRUMENTER_DRIVER_SURVEY_H

#include "instrumenter/driver/driver.h"

/* False if the input has nothing to trace. Conditions are not evaluated, so true may be a false alarm. */
bool survey_may_trace(const struct driver *driver, const struct argument *input);

#endif
