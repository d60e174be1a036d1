/* indexer.c: the one pass that checks a process's spool and finds each row's words in it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/system/file.h"
#include "paraver-writer/index/spooled_process.h"
#include "spool/burst/filter.h"
#include "spool/chunk.h"

enum { RECENT_TYPES = 61 };

/* In ticks: how far an event may lie after the timestamp of its block. Anything later is damage. */
static const uint64_t longest_block = 1ULL << 33;
static const uint64_t longest_wait = 1ULL << 53;

/* In ticks: a year, on a fast clock. */
static const uint64_t longest_silence = 1ULL << 57;

struct indexer {
	struct process_reader *reader;
	struct spooled_process *process;
	uint64_t size, unreadable, newer_version;
	uint64_t recent_types[RECENT_TYPES], recent_key;
	bool lost_header, lost_words, lost_definitions, has_end, slots_are_numbered;
};

static struct spooled_row *row_with_id(struct indexer *indexer, uint64_t id)
{
	struct spooled_process *process = indexer->process;
	if (id >= PARAVER_MAX_ROWS)
		return NULL;
	for (uint32_t next; (next = (uint32_t)process->rows.count) <= id;)
		*WORKER_ADD(indexer->reader->worker, process->rows) = (struct spooled_row){.id = next};
	return &process->rows.items[id];
}

static void note_instant(struct spooled_process *process, struct spool_instant instant)
{
	if (!process->header.start.ticks)
		process->header.start = instant;
	if (instant.ticks > process->last_instant.ticks)
		process->last_instant = instant;
}

static void note_type(struct indexer *indexer, uint32_t type)
{
	if (indexer->recent_types[type % RECENT_TYPES] != type)
		catalog_add_type(indexer->reader->catalog, type);
	indexer->recent_types[type % RECENT_TYPES] = type;
}

static void note_communicator(struct indexer *indexer, uint64_t key)
{
	if (indexer->recent_key != key)
		catalog_add(indexer->reader->catalog, 0, CATALOG_COMMUNICATOR, key, NULL);
	indexer->recent_key = key;
}

static void lose_words(struct indexer *indexer, uint64_t ticks)
{
	indexer->lost_words = true;
	if (ticks < indexer->process->intact_until)
		indexer->process->intact_until = ticks;
}

static inline void use_definition(struct indexer *indexer, uint64_t word)
{
	const struct spooled_process *process = indexer->process;
	if (spool_argument(word) < process->definitions.count)
		indexer->reader->definitions->all.items[process->definitions.items[spool_argument(word)]].used = true;
	else
		indexer->lost_definitions = true;
}

/* The words of lost details may have been sends or receives. */
static inline void use_details(struct indexer *indexer, uint64_t word, uint64_t ticks)
{
	struct spooled_process *process = indexer->process;
	const struct spooled_details *details = spooled_details_of(process, word);
	if (!details || !details->words) {
		lose_words(indexer, ticks);
		return;
	}
	process->links += details->has_links;
	process->message_ends += details->message_ends;
	process->event_words += details->event_words;
}

static void note_posting(struct indexer *indexer, const uint64_t *words)
{
	const struct spool_posting *posting = (const void *)words;
	uint32_t flags = spool_argument(*words);
	if (spool_high(*words) && (flags & POST_KIND) != UNFINISHED_RECEIVE)
		note_type(indexer, TYPE_MPI_REQUEST_STARTED);
	if (flags & POST_SHOWS_PEER) {
		note_type(indexer, TYPE_MPI_PEER);
		note_type(indexer, TYPE_MPI_TAG);
	}
	if (spool_operation(*words) == OP_POST_ON) {
		note_type(indexer, TYPE_MPI_GROUP);
		note_communicator(indexer, posting->communicator);
	}
}

/* Takes an event that may be part of details. False if it is of another kind. */
static inline bool scan_detail(struct indexer *indexer, const uint64_t *words)
{
	struct spooled_process *process = indexer->process;
	switch (spool_operation(*words)) {
	case OP_NOTE:
		use_definition(indexer, *words);
		break;
	case OP_COMMUNICATOR:
		note_communicator(indexer, words[1]);
		/* fall through */
	case OP_VALUE:
	case OP_WIDE_VALUE:
		note_type(indexer, spool_high(*words));
		break;
	case OP_PEER:
		note_type(indexer, TYPE_MPI_PEER);
		break;
	case OP_NEXT_INSTANCE:
		note_type(indexer, TYPE_MPI_INSTANCE);
		break;
	case OP_ACCESS:
		note_type(indexer, TYPE_MPI_RMA_ORIGIN);
		note_type(indexer, TYPE_MPI_RMA_DISPLACEMENT);
		break;
	case OP_POST:
	case OP_POST_ON:
		note_posting(indexer, words);
		process->links++;
		return true;
	case OP_SENT:
	case OP_RECEIVED:
		process->message_ends++;
		/* fall through */
	case OP_FINISH:
	case OP_AWAIT:
		if (spool_operation(*words) == OP_FINISH && spool_argument(*words))
			note_type(indexer, TYPE_MPI_REQUEST_COMPLETED);
		process->links++;
		return true;
	default:
		return false;
	}
	process->event_words++;
	return true;
}

/* Notes the types and definitions that the words use, and the row's state after them. Returns how many words are
 * valid. */
static size_t scan_words(struct indexer *indexer, struct spooled_row *row, const uint64_t *words, size_t count,
                         uint64_t reach)
{
	struct spooled_process *process = indexer->process;
	struct replay_clock clock = {row->base, row->last_ticks};
	size_t done = 0, timed = 0;

	for (; done < count; done += spool_length(spool_operation(words[done]))) {
		uint64_t word = words[done];
		unsigned operation = spool_operation(word);
		if (!replay_is_valid(word, count - done) ||
		    (spool_is_timed(operation) && clock.base + spool_high(word) > reach))
			break;
		timed += replay_tick(&clock, words + done);
		switch (operation) {
		case OP_ENTER:
			row->last_entry_ticks = clock.ticks;
			if (spool_argument(word) >= process->definitions.count &&
			    spool_details_index(spool_argument(word)) < SPOOL_MOST_DETAILS)
				use_details(indexer, word, clock.ticks);
			else
				use_definition(indexer, word);
			break;
		case OP_LEAVE:
		case OP_DETAILS:
			if (spool_details_index(spool_argument(word)) < SPOOL_MOST_DETAILS)
				use_details(indexer, word, clock.ticks);
			break;
		case OP_MARK:
			use_definition(indexer, word);
			break;
		case OP_BEGIN:
		case OP_END:
			row->in_use = operation == OP_BEGIN;
			row->paused = false;
			break;
		case OP_PAUSE:
		case OP_RESUME:
			row->paused = operation == OP_PAUSE;
			note_type(indexer, TYPE_TRACING);
			break;
		case OP_SEND:
			process->is_unpaired |= spool_high(word) == SPOOL_UNPAIRED;
			/* fall through */
		case OP_RECEIVE:
		case OP_LAUNCH:
			process->message_ends++;
			break;
		case OP_UNCERTAIN:
			process->uncertain_records++;
			process->unresolved_records += spool_argument(word) & UNCERTAIN_OPEN ? 1 : -1;
			break;
		case OP_ORDER:
			process->links++;
			break;
		default:
			scan_detail(indexer, words + done);
		}
	}
	process->event_words += timed;
	row->base = clock.base;
	row->last_ticks = clock.ticks;
	return done;
}

/* Links refer to the times of a call's entry and exit, and those to a base. Each may lie in the extent before. */
static void add_extent(struct indexer *indexer, struct spooled_row *row, struct row_extent extent, bool has_links)
{
	for (size_t i = row->extents.count; has_links && i--;) {
		struct row_extent *earlier = &row->extents.items[i];
		has_links = !earlier->has_messages && !earlier->has_base;
		earlier->has_messages = true;
	}
	*WORKER_ADD(indexer->reader->worker, row->extents) = extent;
}

/* A block may repeat words that the row already has, or follow a gap of lost words. */
static void add_block(struct indexer *indexer, const struct spool_block *block, const uint64_t *words,
                      struct row_extent extent)
{
	struct spooled_process *process = indexer->process;
	struct spooled_row *row = row_with_id(indexer, block->row);
	uint64_t reach = block->written.ticks + longest_block;
	if (!row || block->position + extent.words < row->position)
		return;
	row->order = block->order;
	if (!process->first_ticks && extent.words > 1 && spool_operation(words[0]) == OP_BASE)
		process->first_ticks = words[1];
	note_instant(process, block->written);

	size_t skip = 0;
	if (block->position <= row->position) {
		skip = row->position - block->position;
	} else {
		lose_words(indexer, row->last_ticks);
		while (skip + 1 < extent.words && spool_operation(words[skip]) != OP_BASE)
			skip += spool_length(spool_operation(words[skip]));
		if (skip + 1 >= extent.words || words[skip + 1] > reach)
			return;
		spooled_row_bridge(indexer->reader->worker, row, words[skip + 1]);
		row->last_ticks = words[skip + 1] > row->last_ticks ? words[skip + 1] : row->last_ticks;
	}

	uint64_t ends_before = process->message_ends + process->uncertain_records, links_before = process->links;
	size_t good = scan_words(indexer, row, words + skip, extent.words - skip, reach);
	if (skip + good < extent.words)
		lose_words(indexer, row->last_ticks);
	row->position = block->position + skip + good;
	row->unwind_ticks = block->unwind_ticks <= reach + longest_wait ? block->unwind_ticks : 0;
	row->unwind_depth = (uint32_t)block->unwind_depth;
	process->words += good;
	bool has_links = process->links > links_before;
	extent.offset += 8 * skip;
	extent.words = (uint32_t)good;
	extent.has_messages = has_links || process->message_ends + process->uncertain_records > ends_before;
	extent.has_base = good && spool_operation(words[skip]) == OP_BASE;
	if (good)
		add_extent(indexer, row, extent, has_links);
}

static bool add_details(struct indexer *indexer, const struct spool_chunk *chunk)
{
	struct spooled_process *process = indexer->process;
	struct worker *worker = indexer->reader->worker;
	const struct spool_details *stored = (const void *)(chunk + 1);
	const uint64_t *words = (const void *)(stored + 1), *end = words + (chunk->bytes - sizeof *stored) / 8;
	uint64_t index = SPOOL_MAX_ARGUMENT - stored->id;
	if (index >= SPOOL_MOST_DETAILS || words == end || end - words > SPOOL_DETAILS_WORDS)
		return false;

	uint32_t definition = 0;
	if (spool_operation(*words) == OP_ENTER) {
		use_definition(indexer, *words);
		definition = spooled_definition_of(process, *words++);
	}
	uint64_t links = process->links, ends = process->message_ends, events = process->event_words;
	const uint64_t *next = words;
	while (next < end && replay_is_valid(*next, (size_t)(end - next)) && scan_detail(indexer, next))
		next += spool_length(spool_operation(*next));
	struct spooled_details details = {NULL,
	                                  definition,
	                                  (uint8_t)(next - words),
	                                  (uint8_t)(process->event_words - events),
	                                  (uint8_t)(process->message_ends - ends),
	                                  process->links > links};
	process->links = links;
	process->message_ends = ends;
	process->event_words = events;
	if (next < end)
		return false;

	details.words =
		memcpy(worker_allocate(worker, details.count, sizeof *words), words, details.count * sizeof *words);
	while (process->details.count <= index)
		*WORKER_ADD(worker, process->details) = (struct spooled_details){0};
	process->details.items[index] = details;
	return true;
}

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
		struct spooled_row *row = row_with_id(indexer, label->subject);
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
		add_block(indexer, block, (const uint64_t *)(block + 1),
		          (struct row_extent){.offset = offset + sizeof *chunk + sizeof *block,
		                              .words = (uint32_t)(chunk->bytes - sizeof *block) / 8,
		                              .place = PLACE_EVENTS});
		return true;
	case CHUNK_DEFINITION:
		return add_definition(indexer, chunk);
	case CHUNK_DETAILS:
		return add_details(indexer, chunk);
	case CHUNK_TYPE_LABEL:
	case CHUNK_VALUE_LABEL:
	case CHUNK_ROW_LABEL:
	case CHUNK_NOTE:
		return add_label(indexer, chunk);
	case CHUNK_COMMUNICATOR:
		*WORKER_ADD(indexer->reader->worker, process->communicators) = *(const struct spool_communicator *)body;
		note_communicator(indexer, ((const struct spool_communicator *)body)->key);
		return true;
	case CHUNK_CLOCK_SYNC:
		process->syncs[process->syncs[0].ticks != 0] = *(const struct spool_instant *)body;
		return true;
	case CHUNK_PLACEMENT:
		if (!(row = row_with_id(indexer, ((const struct spool_placement *)body)->row)))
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
	note_instant(process, block.written);
	note_instant(process, process->end.at);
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
	struct bytes *synthetic = &row_with_id(indexer, block.row)->synthetic;

	for (bool more = true; more;) {
		uint64_t position = filter->produced;
		more = burst_filter_run(filter, &pass, words, count, block.position, &end);
		struct row_extent extent = {
			.offset = synthetic->count, .words = (uint32_t)pass.count, .place = PLACE_SYNTHETIC};
		bytes_append(&worker->allocator, synthetic, pass.words, pass.count * sizeof *pass.words);
		struct spool_instant written = {
			end.ticks, last.ns + (uint64_t)((double)(end.ticks - last.ticks) / pass.ticks_per_ns)};
		add_block(indexer, &(struct spool_block){block.row, block.order, position, .written = written},
		          pass.words, extent);
	}
	worker_free(pass.words);
}

/* Returns whether there is a live file. */
static bool index_live(struct indexer *indexer)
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
			add_block(indexer, &block, words,
			          (struct row_extent){
					  .offset = offset, .words = (uint32_t)(got / 8), .place = PLACE_LIVE});
	}
	return fd >= 0;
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
		note_instant(process, process->end.at);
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
	} else if (!index_live(&indexer)) {
		/* With a live file, a partial last chunk is only an interrupted write: the live file still has its
		 * words. */
		process->live_is_gone = process->header.live_in_memory;
		truncated = !process->live_is_gone;
	}
	spooled_process_close(process);
	describe_damage(&indexer, truncated);
	finish_rows(process, truncated);
}
