/* selection.h: which of a source's sites are traced, and how its user regions pair up. */
#ifndef INSTRUMENTER_REWRITE_SELECTION_H
#define INSTRUMENTER_REWRITE_SELECTION_H

#include "instrumenter/rewrite/model/source.h"

/* A pomp directive that cannot be used becomes an omission. */
void selection_choose_sites(struct source_file *source);

#endif
