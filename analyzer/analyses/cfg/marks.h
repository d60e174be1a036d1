/* marks.h: for each window with a thread function and each row, the records that pass its filters, in order of time.
 *
 * Functions look ahead, and combine rows that the file interleaves. So one pass keeps the marks, a few bytes each, in a
 * temporary file, and the windows are then evaluated object by object. */
#ifndef ANALYZER_ANALYSES_CFG_MARKS_H
#define ANALYZER_ANALYSES_CFG_MARKS_H

#include "analyzer/analyses/cfg/configuration.h"
#include "base/varint.h"

struct cfg_mark {
	uint64_t time;
	double value;
};

/* Makes a pass over the trace's window. Tells the user of windows whose events do not occur. */
struct mark_store *marks_gather(struct trace *trace, const struct cfg_file *file);
void marks_free(struct mark_store *store);

struct mark_reader {
	const struct mark_store *store;
	const struct mark_series *series;
	size_t chunk;
	struct bytes buffer; /* the reader's user frees it */
	struct varints rest;
	uint64_t time;
};

/* With `of_sizes`, the marks are the sizes that go with MARK_EVENT_BYTES: negative for those that count only between two events.
 * Each counts for the interval in which its time lies. */
struct mark_reader marks_open(const struct mark_store *store, const struct cfg_window *window, uint32_t row,
                              bool of_sizes);

/* The marks are the rows that take the CPU, from 1, and 0 when its row moves to another. Only for a file with a window of the
 * machine's levels. */
struct mark_reader marks_open_cpu(const struct mark_store *store, uint32_t cpu);

/* After the last, the time is UINT64_MAX and the value 0. */
struct cfg_mark marks_next(struct mark_reader *reader);

#endif
