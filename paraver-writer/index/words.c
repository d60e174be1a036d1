#include "paraver-writer/index/words.h"

#include <string.h>

#include "spool/replay.h"

/* In ticks: how far an event may lie after the timestamp of its block. Anything later is damage. */
static const uint64_t longest_block = 1ULL << 33;
static const uint64_t longest_wait = 1ULL << 53;

static void note_type(struct indexer *indexer, uint32_t type)
{
	if (indexer->recent_types[type % RECENT_TYPES] != type)
		catalog_add_type(indexer->reader->catalog, type);
	indexer->recent_types[type % RECENT_TYPES] = type;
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
		indexing_note_communicator(indexer, posting->communicator);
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
		indexing_note_communicator(indexer, words[1]);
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

void words_add_block(struct indexer *indexer, const struct spool_block *block, const uint64_t *words,
                     struct row_extent extent)
{
	struct spooled_process *process = indexer->process;
	struct spooled_row *row = indexing_row(indexer, block->row);
	uint64_t reach = block->written.ticks + longest_block;
	if (!row || block->position + extent.words < row->position)
		return;
	row->order = block->order;
	if (!process->first_ticks && extent.words > 1 && spool_operation(words[0]) == OP_BASE)
		process->first_ticks = words[1];
	indexing_note_instant(process, block->written);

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

bool words_add_details(struct indexer *indexer, const struct spool_chunk *chunk)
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
	/* NOLINTBEGIN(clang-analyzer-core.NullDereference): a worker's allocator never fails */
	while (process->details.count <= index)
		*WORKER_ADD(worker, process->details) = (struct spooled_details){0};
	process->details.items[index] = details;
	/* NOLINTEND(clang-analyzer-core.NullDereference) */
	return true;
}
