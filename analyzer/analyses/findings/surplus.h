/* surplus.h: where the busiest ranks or threads spend longer than the average one.
 *
 * A wait is charged only to the last to arrive, so it does not show what made others nearly as late. */
#ifndef ANALYZER_ANALYSES_FINDINGS_SURPLUS_H
#define ANALYZER_ANALYSES_FINDINGS_SURPLUS_H

#include "analyzer/analyses/findings/blame.h"

/* Gives the group of a remedy that balances work the top and the parts of that surplus. */
void surplus_name_group(const struct graph *graph, const struct blame *blame, struct remedy *remedy);

#endif
