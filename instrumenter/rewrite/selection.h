/* selection.h: which of a source's sites are traced, and how its user regions pair up. */
#ifndef INSTRUMENTER_SELECTION_H
#define INSTRUMENTER_SELECTION_H

#include "instrumenter/driver/options.h"
#include "instrumenter/rewrite/source.h"

/* A pomp directive that cannot be used becomes an omission. */
void selection_choose_sites(struct source *source, const struct options *options);

/* Returns the beginning of the innermost user region that is open at a position, or NULL. */
struct site *selection_region_at(const struct source *source, size_t position);

#endif
