#include "analyzer/viewer/row_reader.h"

static void replay_rows(void *context, const struct trace_record *records, size_t count)
{
	const struct row_reader *reader = context;
	struct row_range rows = reader->rows;
	if (!rows.first && rows.count >= reader->index->trace->row_count) {
		model_replay(reader->model, records, count);
		return;
	}
	for (const struct trace_record *record = records, *end = records + count; record < end; record++) {
		const struct trace_record *first = record;
		while (record < end && record->row - rows.first < rows.count)
			record++;
		if (record > first)
			model_replay(reader->model, first, (size_t)(record - first));
		if (record == end)
			break;
	}
}

static void visit_and_replay(void *context, const struct trace_record *records, size_t count)
{
	const struct row_reader *reader = context;
	if (reader->visit)
		reader->visit(reader->context, records, count);
	replay_rows(context, records, count);
}

void row_reader_start(struct row_reader *reader, size_t checkpoint)
{
	if (index_restore(reader->index, checkpoint, reader->model, reader->rows) != checkpoint)
		index_read(reader->index, 0, checkpoint, UINT64_MAX, replay_rows, reader);
	reader->checkpoint = checkpoint;
}

void row_reader_read(struct row_reader *reader, size_t checkpoint, uint64_t until)
{
	index_read(reader->index, reader->checkpoint, checkpoint, until, visit_and_replay, reader);
	reader->checkpoint = checkpoint;
}
