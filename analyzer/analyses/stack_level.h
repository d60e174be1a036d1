/* stack_level.h: totals for one level of the call stacks of samples or calls. Such an event holds for no time, so the gap
 * after it means nothing. */
#ifndef ANALYZER_ANALYSES_STACK_LEVEL_H
#define ANALYZER_ANALYSES_STACK_LEVEL_H

#include "analyzer/model/model.h"

/* Adds to pair totals, by the row (bits 32-63) and `type`, and the value. A sample has only a count; a caller has the
 * time of its calls too. */
void stack_level_attach(struct model *model, uint32_t type, struct map *totals);

#endif
