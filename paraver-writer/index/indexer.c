/* indexer.c: the one pass that checks a process's spool and finds each row's words in it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "paraver-writer/index/live_file.h"
#include "paraver-writer/index/words.h"

static bool add_definition(struct indexer *indexer, const struct spool_chunk *chunk)
{
	const struct spool_definition *definition = (const void *)(chunk + 1);
	struct spooled_process *process = indexer->process;
	/* IDs are consecutive, so the file's size limits them. */
	if (!chunk_texts(chunk, sizeof *definition, 2) || !definition->id ||
	    definition->id > indexer->size / sizeof *definition)
		return false;
	while (process->definitions.count <= definition->id)
		*WORKER_ADD(indexer->reader->worker, process->definitions) = 0;
	process->definitions.items[definition->id] =
		trace_definitions_add(indexer->reader->definitions, definition, chunk->bytes);
	return true;
}

static bool add_label(struct indexer *indexer, const struct spool_chunk *chunk)
{
	const struct spool_label *label = (const void *)(chunk + 1);
	const char *text = chunk_texts(chunk, sizeof *label, 1);
	if (!text)
		return false;
	if (chunk->kind == CHUNK_ROW_LABEL) {
		struct spooled_row *row = indexing_row(indexer, label->subject);
		if (row)
			row->label = worker_copy_text(indexer->reader->worker, text);
	} else if (chunk->kind == CHUNK_VALUE_LABEL) {
		catalog_add(indexer->reader->catalog, (uint32_t)label->subject, CATALOG_VALUE_LABEL,
		            (uint64_t)((int64_t)label->subject >> 32), text);
	} else if (chunk->kind == CHUNK_NOTE) {
		catalog_add(indexer->reader->catalog, 0, CATALOG_NOTE, 0, text);
	} else {
		catalog_add(indexer->reader->catalog, (uint32_t)label->subject, CATALOG_TYPE_LABEL, 0, text);
	}
	return true;
}

static const uint8_t fixed_bytes[] = {
	[CHUNK_BLOCK] = sizeof(struct spool_block),        [CHUNK_COMMUNICATOR] = sizeof(struct spool_communicator),
	[CHUNK_CLOCK_SYNC] = sizeof(struct spool_instant), [CHUNK_END] = sizeof(struct spool_end),
	[CHUNK_DETAILS] = sizeof(struct spool_details),    [CHUNK_PLACEMENT] = sizeof(struct spool_placement)};

/* Returns false for an invalid chunk. */
static bool add_chunk(struct indexer *indexer, const struct spool_chunk *chunk, uint64_t offset)
{
	struct spooled_process *process = indexer->process;
	const void *body = chunk + 1;
	const struct spool_block *block = body;
	struct spooled_row *row;
	if (chunk->kind < sizeof fixed_bytes && chunk->bytes < fixed_bytes[chunk->kind])
		return false;

	switch (chunk->kind) {
	case CHUNK_PROCESS:
	case CHUNK_PADDING:
		return true;
	case CHUNK_BLOCK:
		words_add_block(indexer, block, (const uint64_t *)(block + 1),
		                (struct row_extent){.offset = offset + sizeof *chunk + sizeof *block,
		                                    .words = (uint32_t)(chunk->bytes - sizeof *block) / 8,
		                                    .place = PLACE_EVENTS});
		return true;
	case CHUNK_DEFINITION:
		return add_definition(indexer, chunk);
	case CHUNK_DETAILS:
		return words_add_details(indexer, chunk);
	case CHUNK_TYPE_LABEL:
	case CHUNK_VALUE_LABEL:
	case CHUNK_ROW_LABEL:
	case CHUNK_NOTE:
		return add_label(indexer, chunk);
	case CHUNK_COMMUNICATOR:
		*WORKER_ADD(indexer->reader->worker, process->communicators) = *(const struct spool_communicator *)body;
		indexing_note_communicator(indexer, ((const struct spool_communicator *)body)->key);
		return true;
	case CHUNK_CLOCK_SYNC:
		process->syncs[process->syncs[0].ticks != 0] = *(const struct spool_instant *)body;
		return true;
	case CHUNK_PLACEMENT:
		if (!(row = indexing_row(indexer, ((const struct spool_placement *)body)->row)))
			return false;
		row->placement = *(const struct spool_placement *)body;
		return true;
	case CHUNK_END:
		process->end = *(const struct spool_end *)body;
		return indexer->has_end = true;
	default:
		return false;
	}
}

/* Returns the bytes after the last whole chunk. */
static uint64_t index_events(struct indexer *indexer)
{
	struct chunk_reader chunks = spooled_process_chunks(indexer->reader, indexer->process);
	indexer->size = chunks.size + (1 << 20);
	for (const struct spool_chunk *chunk; (chunk = chunk_reader_next(&chunks));) {
		struct process_reader *reader = indexer->reader;
		reader->bytes_indexed += sizeof *chunk + chunk->bytes;
		if (chunk->kind == CHUNK_BLOCK)
			worker_progress(reader->worker, "reading the spool", reader->bytes_indexed, reader->bytes);
		indexer->slots_are_numbered |= chunk->version >= 2 && chunk->version <= SPOOL_VERSION;
		if (chunk->version > SPOOL_VERSION)
			indexer->newer_version = chunk->version;
		if (chunk->version > SPOOL_VERSION || !add_chunk(indexer, chunk, chunks.chunk_offset))
			indexer->unreadable += sizeof *chunk + chunk->bytes;
	}
	indexer->unreadable += chunks.skipped;
	return chunks.tail;
}

static void describe_damage(struct indexer *indexer, bool truncated)
{
	struct worker *worker = indexer->reader->worker;
	struct bytes text = {0};
	if (indexer->newer_version)
		bytes_print(&worker->allocator, &text,
		            "; it is of format version %" PRIu64 ", which needs a newer Tracecc",
		            indexer->newer_version);
	if (indexer->unreadable)
		bytes_print(&worker->allocator, &text, "; %" PRIu64 " bytes cannot be read", indexer->unreadable);
	if (indexer->lost_header)
		bytes_print(&worker->allocator, &text,
		            "; its header is lost, so its rank is unknown and its times may be off");
	if (truncated)
		bytes_print(&worker->allocator, &text, "; its end is missing");
	if (indexer->lost_words)
		bytes_print(&worker->allocator, &text, "; some events are lost");
	if (indexer->lost_definitions)
		bytes_print(&worker->allocator, &text, "; some definitions are lost");
	if (text.count)
		indexer->process->damage = text.items + strlen("; ");
}

static int compare_rows(const void *left, const void *right)
{
	const struct spooled_row *a = left, *b = right;
	return a->order != b->order ? (a->order > b->order) - (a->order < b->order) : (a->id > b->id) - (a->id < b->id);
}

/* Drops the rows without events, sorts the others, and estimates the end of a process that recorded none. */
static void finish_rows(struct spooled_process *process, bool truncated)
{
	size_t kept = 0;
	bool ended = process->end.at.ticks != 0;
	if (ended)
		indexing_note_instant(process, process->end.at);
	if (truncated || !ended)
		process->end.cut_short = truncated ? CUT_DAMAGED : CUT_KILLED;
	else if (process->end.cut_short && process->end.cut_short != CUT_EXITED)
		process->end.cut_short = CUT_STOPPED;
	if (process->end.cut_short == CUT_KILLED)
		process->end.at.ticks = process->live_is_gone ? process->last_instant.ticks : process->alive_ticks;

	ARRAY_EACH (row, process->rows) {
		uint64_t last = row->unwind_ticks > row->last_ticks ? row->unwind_ticks : row->last_ticks;
		if (!row->extents.count)
			continue;
		if (last > process->end.at.ticks)
			process->end.at.ticks = last;
		process->rows.items[kept++] = *row;
	}
	process->rows.count = kept;
	if (kept)
		qsort(process->rows.items, kept, sizeof *process->rows.items, compare_rows);
}

void spooled_process_index(struct process_reader *reader, struct spooled_process *process)
{
	struct indexer indexer = {.reader = reader, .process = process};
	process->intact_until = UINT64_MAX;
	process->first_ticks = process->header.start.ticks;
	indexer.lost_header = !process->first_ticks;
	*WORKER_ADD(reader->worker, process->definitions) = 0;

	uint64_t tail = index_events(&indexer);
	bool truncated = false;
	if (indexer.has_end) {
		indexer.unreadable += tail;
	} else if (!live_file_index(&indexer)) {
		/* With a live file, a partial last chunk is only an interrupted write: the live file still has its
		 * words. */
		process->live_is_gone = process->header.live_in_memory;
		truncated = !process->live_is_gone;
	}
	spooled_process_close(process);
	describe_damage(&indexer, truncated);
	finish_rows(process, truncated);
}
