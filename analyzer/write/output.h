/* output.h: a result file, which appears under its name only when it is whole and never replaces an input. */
#ifndef ANALYZER_WRITE_OUTPUT_H
#define ANALYZER_WRITE_OUTPUT_H

#include "base/table.h"

struct output_file {
	FILE *file;
	char *path, *temporary;
};

/* Opens `path`, or standard output for NULL and "-". A name that ends in .gz is compressed.
 * `traces` are the inputs, ending with NULL. False after saying why not. */
bool output_open(struct output_file *output, const char *path, char *const *traces);

/* False after saying why the file could not be written. */
bool output_close(struct output_file *output);

void output_discard(struct output_file *output);

/* Writes a table that is the whole of the output. */
void output_table(struct output_file *output, const struct table *table, enum format format);

#endif
