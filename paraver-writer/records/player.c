#include "paraver-writer/records/player.h"

#include "paraver-writer/index/shown_ticks.h"

#define INLINE static inline __attribute__((always_inline))

/* With more values than this, an event goes on in another line. */
enum { MOST_VALUES = PLAYER_OVERRUN - 2 * SPOOL_DETAILS_WORDS - 16 };

void player_open(struct player *player, struct run *run, struct spooled_process *process, const struct spooled_row *row,
                 uint32_t buffer_words, uint64_t *lookahead)
{
	*player = (struct player){.run = run,
	                          .clock = *timebase_clock(&run->timebase, process->task),
	                          .word = spool_word(OP_MARK, 0, 0),
	                          .events_in_state = 1,
	                          .instance = UINT64_MAX,
	                          .replay.state = STATE_NOT_CREATED,
	                          .is_first_row = row == process->rows.items,
	                          .tag = record_tag(row->number, MERGE_RECORD_STATE)};
	player->lookahead = lookahead;
	player->cursor = (struct row_cursor){.buffer = WORKER_BUFFER(&run->worker, buffer_words, uint64_t),
	                                     .buffer_words = buffer_words,
	                                     .row = row,
	                                     .process = process,
	                                     .reader = &run->reader};
}

INLINE const struct trace_definition *definition_at(const struct player *player, uint32_t index)
{
	return &player->run->definitions.all.items[index];
}

INLINE uint64_t time_of(const struct player *player, uint64_t ticks)
{
	uint64_t time = clock_map_time(&player->clock, ticks);
	return time < player->run->duration ? time : player->run->duration;
}

/* A state's record includes its end time, so this looks ahead to the event that changes the state. Frames that open
 * before that event do not change the state, so counting them is enough. Sets `events_in_state`; returns the ticks. */
INLINE uint64_t find_state_end(struct player *player)
{
	struct row_cursor ahead;
	const struct row_cursor *source = &player->cursor;
	const uint64_t *next = source->next, *stop = source->stop;
	const struct replay *replay = &player->replay;
	struct replay_clock clock = replay->clock;
	uint64_t previous_word = player->word, events = 0;
	size_t depth = replay->frames.count, own_depth = depth;

	for (bool changed = false; !changed;) {
		if (__builtin_expect(next >= stop, 0)) {
			if (source != &ahead) {
				ahead = *source;
				ahead.buffer = player->lookahead;
				ahead.buffer_words = PLAYER_LOOKAHEAD_WORDS;
				source = &ahead;
			}
			ahead.next = next;
			if (!cursor_refill(&ahead)) {
				events++;
				break;
			}
			next = ahead.next;
			stop = ahead.stop;
		}
		uint64_t word = *next;
		unsigned operation = spool_operation(word);
		if (!shown_ticks_advance(player->cursor.process, &clock, previous_word, next)) {
			next += spool_length(operation);
			continue;
		}
		next++;
		events++;
		previous_word = word;
		if (operation == OP_ENTER || operation == OP_ENTER_UNSEEN) {
			unsigned own =
				definition_at(player, spooled_definition_of(player->cursor.process, word))->state;
			changed = !replay->paused && replay_state_within(own, replay->state) != replay->state;
			depth++;
		} else if (operation == OP_LEAVE || operation == OP_UNWIND) {
			depth = replay_depth_after(word, depth);
			if (depth < own_depth) {
				own_depth = depth;
				changed = !replay->paused && replay->frames.items[depth].state_before != replay->state;
			}
		} else {
			changed = operation != OP_MARK;
		}
	}
	player->events_in_state = events;
	return clock.ticks;
}

/* Called once for each timed event, after the event has been applied. */
INLINE struct merge_record *put_state(struct player *player, struct merge_record *out)
{
	if (--player->events_in_state)
		return out;
	uint64_t end = time_of(player, find_state_end(player));
	uint32_t state = replay_state(&player->replay);
	*out = (struct merge_record){player->time, (int64_t)end, state, player->tag};
	return out + (end > player->time && state != STATE_IDLE);
}

/* `line` is where the event's line starts. */
INLINE struct merge_record *put_pair(const struct player *player, struct merge_record *out,
                                     const struct merge_record *line, uint32_t type, int64_t value)
{
	*out = (struct merge_record){player->time, value, type,
	                             player->tag | (out == line ? MERGE_RECORD_EVENT : MERGE_RECORD_PAIR)};
	return out + (type != 0);
}

INLINE struct merge_record *put_definition(const struct player *player, struct merge_record *out,
                                           const struct merge_record *line, const struct trace_definition *definition)
{
	out = put_pair(player, out, line, definition->type, definition->value);
	return definition->line_type ? put_pair(player, out, line, definition->line_type, definition->line_value) : out;
}

/* One return address fills a level of the call stack for each function that was inlined there. */
static struct merge_record *put_levels(const struct player *player, struct merge_record *out,
                                       const struct merge_record *line, const struct trace_definition *address,
                                       uint32_t *level)
{
	const struct trace_definitions *definitions = &player->run->definitions;
	for (uint32_t i = 0; i < address->function_count && *level < address->levels && out - line < MOST_VALUES; i++) {
		const struct trace_definition *function =
			&definitions->all.items[definitions->functions.items[address->first_function + i]];
		out = put_pair(player, out, line, function->type + *level, function->value);
		out = put_pair(player, out, line, function->line_type + *level, function->line_value);
		++*level;
	}
	return out;
}

INLINE struct merge_record *put_closing(const struct player *player, struct merge_record *line, uint32_t index)
{
	const struct trace_definition *definition = definition_at(player, index);
	struct merge_record *out = put_pair(player, line, line, definition->type, definition->exit_value);
	return definition->line_type ? put_pair(player, out, line, definition->line_type, 0) : out;
}

static int64_t communicator_number(struct player *player, uint64_t key)
{
	if (key != player->communicator_key)
		player->communicator = catalog_number(
			&player->run->catalog, (struct catalog_entry){.kind = CATALOG_COMMUNICATOR, .value = key});
	player->communicator_key = key;
	return player->communicator;
}

/* A rank that the merge leaves out has no task. */
static struct merge_record *put_peer(const struct player *player, struct merge_record *out,
                                     const struct merge_record *line, uint32_t rank)
{
	uint32_t task = rank < player->run->rank_count ? player->run->task_of_rank[rank] : NO_TASK;
	return task == NO_TASK ? out : put_pair(player, out, line, TYPE_MPI_PEER, task + 1);
}

/* A receive needs no number, since its message has the times of its posting and its completion. */
INLINE struct merge_record *put_posting(struct player *player, struct merge_record *out,
                                        const struct merge_record *line, const struct spool_posting *posting)
{
	uint32_t flags = spool_argument(posting->head);
	if (spool_high(posting->head) && (flags & POST_KIND) != UNFINISHED_RECEIVE)
		out = put_pair(player, out, line, TYPE_MPI_REQUEST_STARTED, spool_high(posting->head));
	if (flags & POST_SHOWS_PEER) {
		out = put_peer(player, out, line, (uint32_t)(posting->envelope >> 32));
		out = put_pair(player, out, line, TYPE_MPI_TAG, (uint32_t)posting->envelope);
	}
	if (spool_operation(posting->head) == OP_POST_ON && !(flags & POST_HIDES_GROUP) &&
	    posting->communicator != SPOOL_WORLD)
		out = put_pair(player, out, line, TYPE_MPI_GROUP, communicator_number(player, posting->communicator));
	return out;
}

static struct merge_record *put_access(struct player *player, struct merge_record *out, const struct merge_record *line,
                                       uint64_t word)
{
	player->access = spool_access_after(player->access, word);
	if (!player->has_access || spool_operation(word) == OP_ACCESS_STEP)
		return out;
	out = put_pair(player, out, line, TYPE_MPI_RMA_ORIGIN, (int64_t)player->access.origin);
	return put_pair(player, out, line, TYPE_MPI_RMA_DISPLACEMENT, (int64_t)player->access.displacement);
}

/* Plays an untimed event. `level` counts the line's levels of callers. */
INLINE struct merge_record *put_values(struct player *player, struct merge_record *out, const struct merge_record *line,
                                       const uint64_t *words, uint32_t *level)
{
	switch (spool_operation(*words)) {
	case OP_NOTE: {
		const struct trace_definition *note =
			definition_at(player, spooled_definition_of(player->cursor.process, *words));
		return note->levels ? put_levels(player, out, line, note, level)
		                    : put_definition(player, out, line, note);
	}
	case OP_VALUE:
		if (spool_high(*words) == TYPE_CUT_SHORT) {
			player->instance = UINT64_MAX;
			player->has_access = false;
		}
		/* fall through */
	case OP_WIDE_VALUE:
		return put_pair(player, out, line, spool_high(*words), spool_value(words));
	case OP_COMMUNICATOR:
		return put_pair(player, out, line, spool_high(*words), communicator_number(player, words[1]));
	case OP_PEER:
		return put_peer(player, out, line, spool_high(*words));
	case OP_POST:
	case OP_POST_ON:
		return put_posting(player, out, line, (const struct spool_posting *)words);
	case OP_FINISH:
		return spool_argument(*words)
		               ? put_pair(player, out, line, TYPE_MPI_REQUEST_COMPLETED, spool_high(*words))
		               : out;
	case OP_INSTANCE:
		player->instance = spool_long(*words);
		return out;
	case OP_NEXT_INSTANCE:
		return player->instance == UINT64_MAX
		               ? out
		               : put_pair(player, out, line, TYPE_MPI_INSTANCE, (int64_t)++player->instance);
	case OP_ACCESS_BASE:
		player->access = (struct spool_access){words[1], words[2]};
		player->has_access = true;
		return out;
	case OP_ACCESS_STEP:
	case OP_ACCESS:
		return put_access(player, out, line, *words);
	default:
		return out;
	}
}

static struct merge_record *put_details(struct player *player, struct merge_record *out,
                                        const struct merge_record *line, const struct spooled_details *details)
{
	uint32_t level = 0;
	for (size_t at = 0; at < details->count; at += spool_length(spool_operation(details->words[at])))
		out = put_values(player, out, line, details->words + at, &level);
	return out;
}

/* Adds the values that follow an event to its line, and loads the next timed event. */
INLINE struct merge_record *finish_line(struct player *player, struct merge_record *out,
                                        const struct merge_record *line)
{
	struct row_cursor *cursor = &player->cursor;
	uint32_t level = 0;
	while (cursor_has_more(cursor)) {
		const uint64_t *words = cursor->next;
		unsigned operation = spool_operation(*words);
		if (shown_ticks_advance(player->cursor.process, &player->replay.clock, player->word, words)) {
			cursor->next++;
			player->word = *words;
			uint64_t time = time_of(player, player->replay.clock.ticks);
			player->time = time > player->time ? time : player->time;
			return out;
		}
		if (out - line >= MOST_VALUES) {
			player->has_more_values = true;
			return out;
		}
		cursor->next += spool_length(operation);
		const struct spooled_details *details =
			operation == OP_DETAILS ? spooled_details_of(cursor->process, *words) : NULL;
		out = details ? put_details(player, out, line, details) : put_values(player, out, line, words, &level);
	}
	player->word = 0;
	return out;
}

/* Plays all but the plain entry and exit of a frame. An event that closes frames is played again for each of them. */
static struct merge_record *play_rare(struct player *player, struct merge_record *out)
{
	struct replay *replay = &player->replay;
	unsigned operation = spool_operation(player->word);
	if (replay_depth_after(player->word, replay->frames.count) < replay->frames.count)
		return put_closing(player, out, replay_leave(replay));

	uint32_t type = 0;
	if (operation == OP_ENTER_UNSEEN) {
		replay_enter(replay, &player->run->worker.allocator, 0,
		             definition_at(player, spooled_definition_of(player->cursor.process, player->word))->state);
	} else if (operation == OP_BEGIN || operation == OP_END) {
		bool begins_again = operation == OP_BEGIN && replay->state != STATE_NOT_CREATED;
		type = player->is_first_row && !begins_again ? TYPE_APPLICATION : 0;
	} else if (operation == OP_PAUSE || operation == OP_RESUME) {
		type = TYPE_TRACING;
	}
	replay_switch(replay, player->word);

	struct merge_record *line = put_state(player, out);
	if (operation == OP_MARK)
		out = put_definition(
			player, line, line,
			definition_at(player, spooled_definition_of(player->cursor.process, player->word)));
	else
		out = put_pair(player, line, line, type, operation == OP_BEGIN || operation == OP_RESUME);
	return finish_line(player, out, line);
}

struct merge_record *player_play(struct player *player, record_key until, struct merge_record *out,
                                 const struct merge_record *full)
{
	for (record_key key; out < full && player_peek(player, &key) && key < until;) {
		struct merge_record *line;
		if (__builtin_expect(player->has_more_values, 0)) {
			player->has_more_values = false;
			out = finish_line(player, out, out);
			continue;
		}
		if (spool_operation(player->word) == OP_ENTER) {
			uint32_t index = spooled_definition_of(player->cursor.process, player->word);
			const struct trace_definition *definition = definition_at(player, index);
			replay_enter(&player->replay, &player->run->worker.allocator, index, definition->state);
			line = put_state(player, out);
			out = put_definition(player, line, line, definition);
		} else if (spool_operation(player->word) == OP_LEAVE && player->replay.frames.count) {
			uint32_t index = replay_leave(&player->replay);
			line = put_state(player, out);
			out = put_closing(player, line, index);
		} else {
			out = play_rare(player, out);
			continue;
		}
		const struct spooled_details *details = spooled_details_of(player->cursor.process, player->word);
		out = finish_line(player, details ? put_details(player, out, line, details) : out, line);
	}
	return out;
}
