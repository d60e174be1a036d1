/* append.h: ARRAY_ADD for the analyzer, whose allocator does not return without memory. */
#ifndef ANALYZER_READ_APPEND_H
#define ANALYZER_READ_APPEND_H

#include "analyzer/read/trace.h"
#include "base/array.h"

/* Adds an item, and gives its address. */
#define ARRAY_APPEND(array) \
	(ARRAY_RESERVE(&trace_allocator, array, (array).count + 1) ? (void)0 : abort(), &(array).items[(array).count++])

#endif
