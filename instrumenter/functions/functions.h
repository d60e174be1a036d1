/* functions.h: which of a source's functions get hooks under --trace-functions. */
#ifndef INSTRUMENTER_FUNCTIONS_FUNCTIONS_H
#define INSTRUMENTER_FUNCTIONS_FUNCTIONS_H

#include "instrumenter/driver/driver.h"
#include "instrumenter/rewrite/source.h"

bool functions_choose(struct source *source, const struct driver *driver, GError **error);

#endif
