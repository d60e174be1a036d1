#include "paraver-writer/index/live_file.h"

#include <string.h>

#include "base/system/file.h"
#include "paraver-writer/index/words.h"
#include "spool/burst/filter.h"

/* In ticks: a year, on a fast clock. */
static const uint64_t longest_silence = 1ULL << 57;

static struct burst_definition definition_for_burst(void *context, uint32_t id)
{
	const struct indexer *indexer = context;
	const struct spooled_process *process = indexer->process;
	const struct trace_definition *definition =
		&indexer->reader->definitions->all
			 .items[id < process->definitions.count ? process->definitions.items[id] : 0];
	return (struct burst_definition){definition->type, definition->state, definition->value};
}

/* Runs the burst filter on the last `count` words of a killed process. The whole slot must be in memory. */
static void add_bursts(struct indexer *indexer, const struct spool_slot *slot, struct spool_block block, size_t count)
{
	struct spooled_process *process = indexer->process;
	struct worker *worker = indexer->reader->worker;
	struct burst_filter *filter = &burst_filters_of(slot)->copies[slot->magic != SPOOL_BURST_MAGIC];
	if (filter->checksum == burst_filter_checksum(filter) && filter->version > SPOOL_VERSION)
		indexer->newer_version = filter->version;
	if (filter->checksum != burst_filter_checksum(filter) || filter->version > SPOOL_VERSION ||
	    count > BURST_BLOCK_WORDS) {
		indexer->unreadable += SPOOL_SLOT_BYTES;
		return;
	}
	indexing_note_instant(process, block.written);
	indexing_note_instant(process, process->end.at);
	struct spool_instant first = process->header.start, last = process->last_instant;
	uint64_t alive =
		process->alive_ticks > last.ticks && !process->end.at.ticks ? process->alive_ticks : last.ticks;
	struct replay_end end = {block.unwind_ticks > alive ? block.unwind_ticks : alive, block.unwind_ticks,
	                         (uint32_t)block.unwind_depth};
	struct burst_pass pass = {definition_for_burst, indexer,
	                          last.ns > first.ns && last.ticks > first.ticks
	                                  ? (double)(last.ticks - first.ticks) / (double)(last.ns - first.ns)
	                                  : 1,
	                          .words = worker_allocate(worker, BURST_OUTPUT_WORDS, sizeof(uint64_t))};
	const uint64_t *words = (const void *)((const char *)slot + SPOOL_SLOT_HEADER_BYTES);
	struct bytes *synthetic = &indexing_row(indexer, block.row)->synthetic;

	for (bool more = true; more;) {
		uint64_t position = filter->produced;
		more = burst_filter_run(filter, &pass, words, count, block.position, &end);
		struct row_extent extent = {
			.offset = synthetic->count, .words = (uint32_t)pass.count, .place = PLACE_SYNTHETIC};
		bytes_append(&worker->allocator, synthetic, pass.words, pass.count * sizeof *pass.words);
		struct spool_instant written = {
			end.ticks, last.ns + (uint64_t)((double)(end.ticks - last.ticks) / pass.ticks_per_ns)};
		words_add_block(indexer, &(struct spool_block){block.row, block.order, position, .written = written},
		                pass.words, extent);
	}
	worker_free(pass.words);
}

bool live_file_index(struct indexer *indexer)
{
	struct spooled_process *process = indexer->process;
	int fd = spooled_process_open(indexer->reader, process, PLACE_LIVE);
	const struct spool_slot *slot = (const void *)indexer->reader->buffer;
	uint64_t *words = (void *)(indexer->reader->buffer + SPOOL_SLOT_HEADER_BYTES);

	for (uint32_t index = 0; fd >= 0 && index < SPOOL_LONGEST_LIVE / SPOOL_SLOT_BYTES; index++) {
		uint64_t offset = (uint64_t)index * SPOOL_SLOT_BYTES;
		if (file_read(fd, indexer->reader->buffer, SPOOL_SLOT_HEADER_BYTES, offset) < SPOOL_SLOT_HEADER_BYTES)
			return index > 0;
		/* A slot has no magic if the process died while it set the slot up. */
		if (!slot->magic || slot->magic == SPOOL_OUTBOX_MAGIC)
			continue;
		uint32_t row = index;
		if (indexer->slots_are_numbered)
			memcpy(&row, (const char *)slot + SPOOL_ROW_OFFSET, sizeof row);
		uint64_t bytes = (uintptr_t)slot->cursor - (uintptr_t)slot->first;
		bool has_bursts = (slot->magic & ~(uint32_t)SPOOL_SECOND_FILTER) == SPOOL_BURST_MAGIC &&
		                  file_read(fd, indexer->reader->buffer, SPOOL_SLOT_BYTES, offset) == SPOOL_SLOT_BYTES;
		if ((slot->magic != SPOOL_MAGIC && !has_bursts) || bytes % 8 || bytes / 8 > SPOOL_BLOCK_WORDS ||
		    row > index || row >= PARAVER_MAX_ROWS) {
			indexer->unreadable += SPOOL_SLOT_BYTES;
			continue;
		}
		offset += SPOOL_SLOT_HEADER_BYTES;
		size_t got = file_read(fd, words, bytes, offset);
		indexer->unreadable += bytes - got;
		struct spool_block block = {row,
		                            slot->order,
		                            slot->position,
		                            slot->instants[slot->newest % 2],
		                            slot->unwind_ticks,
		                            slot->unwind_depth};
		if (row == 0) {
			process->end = slot->end;
			memcpy(&process->alive_ticks, (const char *)slot + SPOOL_HEARTBEAT_OFFSET, sizeof(uint64_t));
			/* No checksum covers the heartbeat. */
			if (process->alive_ticks > block.written.ticks + longest_silence)
				process->alive_ticks = 0;
		}
		if (has_bursts)
			add_bursts(indexer, slot, block, got / 8);
		else
			words_add_block(indexer, &block, words,
			                (struct row_extent){
						.offset = offset, .words = (uint32_t)(got / 8), .place = PLACE_LIVE});
	}
	return fd >= 0;
}
