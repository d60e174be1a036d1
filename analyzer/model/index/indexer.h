/* indexer.h: makes a trace's index, in one reading if the trace is whole and in order. */
#ifndef ANALYZER_MODEL_INDEX_INDEXER_H
#define ANALYZER_MODEL_INDEX_INDEXER_H

#include "analyzer/model/index/index.h"

/* Makes more of the same reading. Each function gets `context` first. */
struct index_extension {
	void *context;
	/* Comes before each reading, to add visitors. What they follow as frames is in the checkpoints too. */
	void (*attach)(void *context, struct trace_index *index, struct model *model);
	/* Comes before the model gets records up to that time. */
	void (*advance)(void *context, uint64_t time);
	/* Comes after a checkpoint has been added. */
	void (*checkpoint)(void *context);
	/* Comes after the last record. Returns the index's `extra`. */
	struct blob (*finish)(void *context);
};

/* Makes the index beside the trace, and sets trace->index. Does nothing if the folder cannot be written. */
void indexer_make(struct trace *trace, const struct index_extension *extension);

/* Makes an index that is not kept, in a file that the index takes over. It works, slowly, even if that cannot be written. */
struct trace_index *indexer_make_private(struct trace *trace, const struct index_extension *extension, int fd);

#endif
