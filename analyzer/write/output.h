/* output.h: a result file, which appears under its name only when it is whole and never replaces an input.
 * Each function exits, after saying why, if the file cannot be written. */
#ifndef ANALYZER_WRITE_OUTPUT_H
#define ANALYZER_WRITE_OUTPUT_H

#include "base/table.h"

struct output_file {
	FILE *file;
	const char *path, *temporary;
};

/* Opens `path`, or standard output for NULL and "-". A name that ends in .gz is compressed.
 * `traces` are the inputs, ending with NULL. `path` must last as long as the output. */
struct output_file output_open(const char *path, char *const *traces);
void output_close(struct output_file *output);
void output_discard(struct output_file *output);

/* Writes a table that is the whole of the output. */
void output_table(struct output_file *output, const struct table *table, enum format format);

#endif
