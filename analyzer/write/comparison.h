/* comparison.h: a comparison as text, Markdown, CSV or JSON. */
#ifndef ANALYZER_WRITE_COMPARISON_H
#define ANALYZER_WRITE_COMPARISON_H

#include "analyzer/analyses/compare/comparison.h"
#include "base/table.h"

/* Text and Markdown have the `most` largest changes of each table, and leave out those under 0.1% of the runtime. */
void comparison_write(const struct comparison *comparison, enum format format, size_t most, FILE *file);

#endif
