/* formatter.h: merges the sorted records that each worker sent for a slice, and writes them as .prv lines. The result
 * is that of syntax.h, but from cached texts of rows, types and times, for speed. */
#ifndef PARAVER_WRITER_PRV_FORMATTER_H
#define PARAVER_WRITER_PRV_FORMATTER_H

#include "paraver-writer/index/run.h"

struct formatter {
	struct worker *worker;
	struct object_text *objects; /* for each row */
	struct record_series *series;
	void **heap_items;
	char (*four_digits)[4];
	struct number_text *types; /* a cache of recent types */
};

void formatter_open(struct formatter *formatter, struct run *run);

/* Appends the lines of the records that a shuffle brought. */
void formatter_write(struct formatter *formatter, const struct shuffle *slice, struct bytes *text);

#endif
