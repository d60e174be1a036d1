/* index.h: lets a reading start in the middle of a trace. It is a cache, kept beside a large trace.
 *
 * The file is blobs, then a summary that refers to them. An index is used only if its summary has the stamp of the trace
 * as it is now. Where a blob proves damaged, reading starts at the trace's beginning, and the file is removed. */
#ifndef ANALYZER_MODEL_INDEX_INDEX_H
#define ANALYZER_MODEL_INDEX_INDEX_H

#include "analyzer/model/checkpoint.h"
#include "analyzer/model/index/blob.h"
#include "analyzer/read/source.h"

#define INDEX_SUFFIX ".tracecc-index"

/* The start of a segment of the trace. */
struct index_checkpoint {
	struct file_place place;
	uint64_t latest;        /* the latest time before it; no record after it is handed over with an earlier one */
	uint64_t earliest_late; /* of the segment's records that are out of order, or UINT64_MAX */
	struct blob rows, dictionary;
};

struct trace_index {
	struct trace *trace;
	char *path; /* NULL if the index is not kept */
	struct blob_file file;
	ARRAY(struct index_checkpoint)
	checkpoints;       /* the first is the trace's start, and the last only marks its end */
	struct blob extra; /* what an extension made, if it has a size */
};

/* The least text between two checkpoints, of which the other sizes are multiples. TRACEPRV_INDEX_STEP sets it. */
uint64_t index_step(void);

/* How many bytes a part of the index may take, given its share of the trace's bytes. Without limit if the step is set. */
uint64_t index_allowance(uint64_t trace_bytes, double share);

/* Whether the trace is large enough to keep an index of. */
bool index_is_worthwhile(const struct trace *trace);

/* Whether the trace's file is still the one that was opened. */
bool index_trace_is_unchanged(const struct trace *trace);

/* Takes the place of the trace's first reading. Sets trace->index, unless there is no index that suits the trace. */
void index_open(struct trace *trace);

/* The same for a file that indexer_make_private may have written. Takes over `fd`. NULL if it has no such index. */
struct trace_index *index_open_private(struct trace *trace, int fd);

/* An index of the trace as yet without checkpoints, which writes to `fd`. */
struct trace_index *index_new(struct trace *trace, int fd);
void index_free(struct trace_index *index);

/* Writes the summary, after all else. False if the file is not whole. */
bool index_finish(struct trace_index *index);

/* Reads a blob, and removes the index's file if the blob is damaged. NULL then. */
GBytes *index_blob(const struct trace_index *index, struct blob blob, bool is_deflated);

/* The last checkpoint that comes before all records at that time, and the first that comes after them. */
size_t index_before(const struct trace_index *index, uint64_t time);
size_t index_after(const struct trace_index *index, uint64_t time);

/* A checkpoint's time: no record before it is later, and none after it is earlier. */
static inline uint64_t index_time(const struct trace_index *index, size_t checkpoint)
{
	return MIN(index->checkpoints.items[checkpoint].latest, index->trace->duration);
}

/* Does checkpoint_restore. Returns the checkpoint to read from, which is 0 if this one is damaged. */
size_t index_restore(const struct trace_index *index, size_t checkpoint, struct model *model, struct row_range rows);

/* Hands over the records between two checkpoints, but perhaps not those after the time `until`. */
void index_read(const struct trace_index *index, size_t first, size_t last, uint64_t until, struct record_filter filter,
                record_visitor *visit, void *context);

#endif
