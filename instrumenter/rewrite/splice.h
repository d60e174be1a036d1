/* splice.h: from a source to the same text with hooks in it. */
#ifndef INSTRUMENTER_SPLICE_H
#define INSTRUMENTER_SPLICE_H

#include "instrumenter/driver/options.h"
#include "instrumenter/rewrite/source.h"

/* Finds what there is to trace. */
bool splice_scan(struct source *source, const struct options *options, GError **error);

/* Returns the rewritten text, or NULL. `lenient` is for a source known to compile: see split_site. */
GString *splice_rewrite(struct source *source, bool lenient, GError **error);

#endif
