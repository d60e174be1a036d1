/* misplaced.h: finds the pomp directives with which a file does not compile. To a plain compiler such a directive is
 * nothing, so it may stand where no call can, as between collapsed loops. */
#ifndef INSTRUMENTER_DRIVER_MISPLACED_H
#define INSTRUMENTER_DRIVER_MISPLACED_H

#include "instrumenter/rewrite/source.h"

struct misplaced_search {
	GHashTable *ignored;             /* positions, as in a source's kind; empty at first */
	bool (*compiles)(void *context); /* tries the file without the ignored directives; may free the source */
	void *context;
};

/* Leaves the misplaced directives ignored, and returns the position of each one or its region's beginning. Returns NULL
 * if the file does not compile without any directive either. */
GArray *misplaced_find(const struct source *source, const struct misplaced_search *search);

#endif
