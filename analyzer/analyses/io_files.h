/* io_files.h: I/O by file. A file that is used through several interfaces has a row for each. */
#ifndef ANALYZER_ANALYSES_IO_FILES_H
#define ANALYZER_ANALYSES_IO_FILES_H

#include "analyzer/model/model.h"
#include "base/map.h"
#include "base/table.h"

enum { IO_FILES_LIMIT = 1 << 20 };

struct io_files {
	const struct trace *trace;
	struct map uses; /* by file and thread. If it has more than IO_FILES_LIMIT, some are missing */
};

/* The model owns the result. */
struct io_files *io_files_attach(struct model *model);

/* Fills a table by thread and one by file, the latter with the `most` that took longest. Returns how many it left out.
 * `threads` may be NULL. */
size_t io_files_tabulate(struct io_files *files, size_t most, struct table *threads, struct table *totals);

/* For each of those files, its longest io_call. */
GArray *io_files_longest_calls(struct io_files *files, size_t most);

#endif
