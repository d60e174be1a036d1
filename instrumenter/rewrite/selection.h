/* selection.h: which of a source's sites are traced, and how its user regions pair up. */
#ifndef INSTRUMENTER_REWRITE_SELECTION_H
#define INSTRUMENTER_REWRITE_SELECTION_H

#include "instrumenter/rewrite/model/source.h"

/* A pomp directive that cannot be used becomes an omission. */
void selection_choose_sites(struct source_file *source);

/* Returns the beginning of the innermost user region that is open at a position, or NULL. */
struct hook_site *selection_region_at(const struct source_file *source, size_t position);

#endif
