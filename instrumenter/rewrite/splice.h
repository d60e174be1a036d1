/* splice.h: from a source to the same text with hooks in it. */
#ifndef INSTRUMENTER_REWRITE_SPLICE_H
#define INSTRUMENTER_REWRITE_SPLICE_H

#include "instrumenter/rewrite/model/source.h"

/* Finds what there is to trace. */
bool splice_scan(struct source_file *source, GError **error);

/* Returns the rewritten text, or NULL. `lenient` is for a source known to compile: see split_site. */
GString *splice_rewrite(struct source_file *source, bool lenient, GError **error);

#endif
