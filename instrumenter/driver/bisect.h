/* bisect.h: finds the pomp directives whose hooks the compiler rejects. A plain compiler ignores a pomp directive, so
 * one may stand where no call can, such as between collapsed loops. */
#ifndef INSTRUMENTER_DRIVER_BISECT_H
#define INSTRUMENTER_DRIVER_BISECT_H

#include "instrumenter/rewrite/model/source.h"

struct bisection {
	GHashTable *ignored;             /* the table in the source's `kind`; empty at first */
	bool (*compiles)(void *context); /* tries the file without the ignored directives; may free the source */
	void *context;
};

/* Leaves the rejected directives in `ignored`, and returns their positions; for a region, that of its beginning.
 * Returns NULL if the file fails even with all pomp directives ignored. */
GArray *bisect_find_rejected(const struct source_file *source, const struct bisection *search);

#endif
