#include "analyzer/model/index/indexer.h"

#include <unistd.h>

#include "analyzer/read/append.h"
#include "analyzer/read/reader.h"
#include "base/system/file.h"
#include "tools-common/temporary.h"

/* Checkpoints are spaced so that they take at most this share of the trace's size, and are about this many at most. */
#define CHECKPOINT_SHARE 0.012
enum { MOST_CHECKPOINTS = 1 << 14, LEAST_ROW_BYTES = 4 };

struct index_pass {
	struct trace_index *index;
	const struct index_extension *extension;
	struct model *model;
	uint64_t step;
	uint64_t cost; /* the bytes that the last checkpoint took, or a guess at the first one's */
};

static bool is_due(const struct index_pass *indexer, const struct file_place *last, const struct file_place *place)
{
	uint64_t bytes = place->offset - last->offset;
	return place->text - last->text >= indexer->step && index_allowance(bytes, CHECKPOINT_SHARE) >= indexer->cost &&
	       bytes >= (uint64_t)indexer->index->trace->status.st_size / MOST_CHECKPOINTS;
}

static void add_checkpoint(struct index_pass *indexer, const struct record_block *block, uint64_t latest)
{
	struct trace_index *index = indexer->index;
	struct index_checkpoint checkpoint = {*block->place, latest, .earliest_late = UINT64_MAX};
	struct bytes rows = {0};
	checkpoint_save(indexer->model, latest, &rows);
	checkpoint.rows = blob_append_deflated(&index->file, rows.items, rows.count);
	g_free(rows.items);
	if (block->dictionary)
		checkpoint.dictionary = blob_append_deflated(&index->file, g_bytes_get_data(block->dictionary, NULL),
		                                             g_bytes_get_size(block->dictionary));
	indexer->cost = sizeof checkpoint + checkpoint.rows.size + checkpoint.dictionary.size;
	*ARRAY_APPEND(index->checkpoints) = checkpoint;
	if (indexer->extension)
		indexer->extension->checkpoint(indexer->extension->context);
}

static void mark(void *context, const struct record_block *block, uint64_t latest, uint64_t earliest_late)
{
	struct index_pass *indexer = context;
	struct trace_index *index = indexer->index;
	if (block->place &&
	    is_due(indexer, &index->checkpoints.items[index->checkpoints.count - 1].place, block->place))
		add_checkpoint(indexer, block, latest);
	struct index_checkpoint *segment = &index->checkpoints.items[index->checkpoints.count - 1];
	segment->earliest_late = MIN(segment->earliest_late, earliest_late);
}

static void replay(void *context, const struct trace_record *records, size_t count)
{
	struct index_pass *indexer = context;
	if (indexer->extension && count)
		indexer->extension->advance(indexer->extension->context, records[count - 1].time);
	model_replay(indexer->model, records, count);
}

/* False if the reading must be repeated. */
static bool read_trace(struct trace_index *index, const struct index_extension *extension)
{
	struct trace *trace = index->trace;
	g_autoptr(Model) model = model_new(trace);
	struct index_pass indexer = {index, extension, model, index_step(),
	                             .cost = (uint64_t)trace->row_count * LEAST_ROW_BYTES};
	index->file.size = index->file.held.count = index->checkpoints.count = 0;
	*ARRAY_APPEND(index->checkpoints) = (struct index_checkpoint){.earliest_late = UINT64_MAX};
	model_add_visitor(model, (struct model_visitor){.interest = checkpoint_interest});
	if (extension)
		extension->attach(extension->context, index, model);

	struct reading_marks marks = {indexer.step, .mark = mark};
	if (!reader_read_marked(trace, replay, &indexer, &marks))
		return false;
	*ARRAY_APPEND(index->checkpoints) = (struct index_checkpoint){
		{marks.text, .offset = (uint64_t)trace->status.st_size}, UINT64_MAX, .earliest_late = UINT64_MAX};
	if (extension)
		index->extra = extension->finish(extension->context);
	return true;
}

struct trace_index *indexer_make_private(struct trace *trace, const struct index_extension *extension, int fd)
{
	struct trace_index *index = index_new(trace, fd);
	struct record_filter filter = trace->filter;
	trace->filter = EVERY_RECORD;
	while (!read_trace(index, extension))
		continue;
	trace->filter = filter;
	index->file.has_failed = !index_finish(index) || ftruncate(fd, (off_t)index->file.size) != 0;
	return index;
}

/* A trace that changed within the present tick of its file system's clock can change again without a sign. The new
 * file has that clock's time. */
static bool is_settled(const struct stat *trace, const struct stat *new)
{
	return new->st_mtim.tv_sec != trace->st_ctim.tv_sec ? new->st_mtim.tv_sec > trace->st_ctim.tv_sec
	                                                    : new->st_mtim.tv_nsec > trace->st_ctim.tv_nsec;
}

void indexer_make(struct trace *trace, const struct index_extension *extension)
{
	g_autofree char *path = g_strconcat(trace->path, INDEX_SUFFIX, NULL);
	const char *temporary;
	struct stat status = {0};
	int fd = temporary_create(path, 0600, &temporary);
	if (fd < 0)
		return;
	/* Those may read the index who may read the trace. */
	if (fstat(fd, &status) == 0)
		fchmod(fd, 0600 | (trace->status.st_mode & (status.st_gid == trace->status.st_gid ? 0044 : 0004)));

	g_clear_pointer(&trace->index, index_free);
	trace->index = indexer_make_private(trace, extension, fd);
	bool keeps = !trace->index->file.has_failed && is_settled(&trace->status, &status) &&
	             index_trace_is_unchanged(trace);
	if (publish_rename(temporary, path, !keeps) == 0)
		trace->index->path = g_steal_pointer(&path);
}
