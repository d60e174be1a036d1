/* places.h: where in the timeline to look for a name, a length of burst, or a pair of ranks. */
#ifndef ANALYZER_REPORT_PLACES_H
#define ANALYZER_REPORT_PLACES_H

#include "analyzer/model/model.h"
#include "base/json.h"

/* `group` consecutive tasks count as one rank. The model owns the result. */
struct places *places_attach(struct model *model, uint32_t group);

/* Writes the members `names`, `bursts`, `pairs` and `samples` of a `Summary`. Nothing can be added afterwards. */
void places_write(struct places *places, struct json *json);

#endif
