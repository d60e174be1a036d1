/* functions.h: which of a source's functions get hooks under --trace-functions. */
#ifndef INSTRUMENTER_FUNCTIONS_FUNCTIONS_H
#define INSTRUMENTER_FUNCTIONS_FUNCTIONS_H

#include "instrumenter/rewrite/model/source.h"

struct function_request {
	bool all;             /* not only those worth seeing */
	const GArray *filter; /* may be NULL */
	const char *prefix;   /* where Tracecc is installed */
	bool cxx20;           /* the source is C++20 or later */
};

/* Marks the routines that are traced. Returns false if libclang is installed but failed; the scanner's estimates have
 * then decided, as they do without libclang. */
bool functions_choose(struct source_file *source, const struct function_request *request);

#endif
