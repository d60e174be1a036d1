/* functions.h: which of a source's functions get hooks under --trace-functions. */
#ifndef INSTRUMENTER_FUNCTIONS_FUNCTIONS_H
#define INSTRUMENTER_FUNCTIONS_FUNCTIONS_H

#include "instrumenter/command/invocation.h"
#include "instrumenter/rewrite/model/source.h"

/* Marks the routines that are traced. Returns false if libclang is installed but failed; the scanner's estimates have
 * then decided, as they do without libclang. */
bool functions_choose(struct source_file *source, const struct invocation *invocation);

#endif
