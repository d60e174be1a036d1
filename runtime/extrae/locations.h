/* locations.h: Extrae's code locations, pairs of event types whose values are addresses of functions. */
#ifndef RUNTIME_EXTRAE_LOCATIONS_H
#define RUNTIME_EXTRAE_LOCATIONS_H

#include <stdbool.h>

#include "runtime/extrae/include/extrae.h"

/* Whether the program has registered a pair. */
extern _Atomic bool locations_are_used;

/* Records events. An event of either type of a pair becomes two, for the function and for its line. */
void locations_record(unsigned count, const extrae_type_t *types, const extrae_value_t *values);

#endif
