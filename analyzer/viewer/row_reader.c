#include "analyzer/viewer/row_reader.h"

static void visit_and_replay(void *context, const struct trace_record *records, size_t count)
{
	const struct row_reader *reader = context;
	if (reader->visit)
		reader->visit(reader->context, records, count);
	model_replay(reader->model, records, count);
}

/* The kinds of record that the model's visitors ask for. */
static unsigned needed_kinds(const struct model *model)
{
	return (model->with_state ? 1U << RECORD_STATE : 0) | (model->with_interest ? 1U << RECORD_EVENT : 0) |
	       (model->with_message ? 1U << RECORD_MESSAGE : 0);
}

void row_reader_start(struct row_reader *reader, size_t checkpoint)
{
	struct record_filter filter = {needed_kinds(reader->model) & ~(1U << RECORD_MESSAGE), reader->rows};
	if (index_restore(reader->index, checkpoint, reader->model, reader->rows) != checkpoint)
		index_read(reader->index, 0, checkpoint, UINT64_MAX, filter, model_replay, reader->model);
	reader->checkpoint = checkpoint;
}

void row_reader_read(struct row_reader *reader, size_t checkpoint, uint64_t until)
{
	struct record_filter filter = {needed_kinds(reader->model), reader->rows};
	index_read(reader->index, reader->checkpoint, checkpoint, until, filter, visit_and_replay, reader);
	reader->checkpoint = checkpoint;
}
