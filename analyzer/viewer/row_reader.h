/* row_reader.h: replays some rows in a model, from one of an index's checkpoints to a later one. */
#ifndef ANALYZER_VIEWER_ROW_READER_H
#define ANALYZER_VIEWER_ROW_READER_H

#include "analyzer/model/index/index.h"

struct row_reader {
	const struct trace_index *index;
	struct model *model;
	struct row_range rows;
	record_visitor *visit; /* may be NULL; gets the records that the model gets */
	void *context;
	size_t checkpoint; /* the one that the model has reached */
};

/* Gives a new model, which has its visitors, the rows' state at a checkpoint. */
void row_reader_start(struct row_reader *reader, size_t checkpoint);

/* Goes on to a later checkpoint, but perhaps not beyond the time `until`. */
void row_reader_read(struct row_reader *reader, size_t checkpoint, uint64_t until);

#endif
