#include "paraver-writer/records/player.h"

#define INLINE static inline __attribute__((always_inline))

/* Values beyond this many on one event are left out. */
enum { MOST_VALUES = PLAYER_OVERRUN - 16 };

void player_open(struct player *player, struct run *run, struct spooled_process *process, const struct spooled_row *row,
                 uint32_t buffer_words, uint64_t *lookahead)
{
	*player = (struct player){.run = run,
	                          .clock = *timebase_clock(&run->timebase, process->task),
	                          .word = spool_word(OP_MARK, 0, 0),
	                          .events_in_state = 1,
	                          .state = STATE_NOT_CREATED,
	                          .is_first_row = row == process->rows.items,
	                          .tag = record_tag(row->number, MERGE_RECORD_STATE)};
	player->lookahead = lookahead;
	player->ticks_in_ns = (1ULL << CLOCK_RATE_BITS) / player->clock.rate + 1;
	cursor_open(&player->cursor, &run->reader, process, row,
	            worker_allocate(&run->worker, buffer_words, sizeof(uint64_t)), buffer_words);
}

INLINE const struct trace_definition *meaning_of(const struct player *player, uint64_t word)
{
	const struct spooled_process *process = player->cursor.process;
	uint32_t id = spool_argument(word);
	return &player->run->definitions.all
	                .items[id < process->definitions.count ? process->definitions.items[id] : 0];
}

INLINE uint64_t time_of(const struct player *player, uint64_t ticks)
{
	uint64_t time = clock_map_time(&player->clock, ticks);
	return time < player->run->duration ? time : player->run->duration;
}

/* Times never fall, and a frame lasts a nanosecond at least: Paraver does not count a call that is quicker than the clock. */
INLINE uint64_t ticks_after(const struct player *player, uint64_t previous_word, uint64_t ticks, uint64_t word,
                            uint64_t base)
{
	if (spool_operation(word) == OP_LEAVE && spool_operation(previous_word) == OP_ENTER)
		ticks += player->ticks_in_ns;
	return base + spool_high(word) > ticks ? base + spool_high(word) : ticks;
}

/* A state's record starts with its end, so this looks ahead to the event that changes it. Frames that open on the way
 * have the same state, so it is enough to count them. Sets `events_in_state` and returns that event's ticks. */
INLINE uint64_t find_state_end(struct player *player)
{
	struct row_cursor ahead;
	const struct row_cursor *source = &player->cursor;
	const uint64_t *next = source->next, *stop = source->stop;
	uint64_t ticks = player->ticks, base = player->base, previous_word = player->word, events = 0;
	size_t depth = player->frames.count, own_depth = depth;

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
		if (!spool_is_timed(operation)) {
			base = operation == OP_BASE ? next[1] : base;
			next += spool_length(operation);
			continue;
		}
		next++;
		events++;
		ticks = ticks_after(player, previous_word, ticks, word, base);
		previous_word = word;
		if (operation == OP_ENTER || operation == OP_ENTER_UNSEEN) {
			changed = !player->paused &&
			          replay_state_within(meaning_of(player, word)->state, player->state) != player->state;
			depth++;
		} else if (operation == OP_LEAVE || operation == OP_UNWIND) {
			depth = replay_depth_after(word, depth);
			if (depth < own_depth) {
				own_depth = depth;
				changed = !player->paused && player->frames.items[depth].state_before != player->state;
			}
		} else {
			changed = operation != OP_MARK;
		}
	}
	player->events_in_state = events;
	return ticks;
}

/* Called once for each timed event, after it took effect. */
INLINE struct merge_record *put_state(struct player *player, struct merge_record *out)
{
	if (--player->events_in_state)
		return out;
	uint64_t end = time_of(player, find_state_end(player));
	uint32_t state = player->paused ? STATE_DISABLED : player->state;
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

INLINE struct merge_record *put_meaning(const struct player *player, struct merge_record *out,
                                        const struct merge_record *line, const struct trace_definition *meaning)
{
	out = put_pair(player, out, line, meaning->type, meaning->value);
	return meaning->line_type ? put_pair(player, out, line, meaning->line_type, meaning->line_value) : out;
}

/* An address of a call stack fills one level for each function that was inlined there. */
static struct merge_record *put_levels(const struct player *player, struct merge_record *out,
                                       const struct merge_record *line, const struct trace_definition *address,
                                       uint32_t *level)
{
	const struct trace_definitions *meanings = &player->run->definitions;
	for (uint32_t i = 0; i < address->function_count && *level < address->levels && out - line < MOST_VALUES; i++) {
		const struct trace_definition *function =
			&meanings->all.items[meanings->functions.items[address->first_function + i]];
		out = put_pair(player, out, line, function->type + *level, function->value);
		out = put_pair(player, out, line, function->line_type + *level, function->line_value);
		++*level;
	}
	return out;
}

INLINE struct merge_record *put_closing(const struct player *player, struct merge_record *line,
                                        const struct frame *frame)
{
	struct merge_record *out = put_pair(player, line, line, frame->type, frame->exit_value);
	return frame->line_type ? put_pair(player, out, line, frame->line_type, 0) : out;
}

INLINE void push_frame(struct player *player, const struct trace_definition *meaning, bool seen)
{
	if (__builtin_expect(player->frames.count == player->frames.capacity, 0))
		ARRAY_RESERVE(&player->run->worker.allocator, player->frames, player->frames.count + 1);
	player->frames.items[player->frames.count++] = (struct frame){
		seen ? meaning->type : 0, seen ? meaning->line_type : 0, meaning->exit_value, player->state};
	player->state = replay_state_within(meaning->state, player->state);
}

INLINE const struct frame *pop_frame(struct player *player)
{
	const struct frame *frame = &player->frames.items[--player->frames.count];
	player->state = frame->state_before;
	return frame;
}

static int64_t communicator_number(struct player *player, uint64_t key)
{
	if (key != player->communicator_key)
		player->communicator = catalog_number(
			&player->run->catalog, (struct catalog_entry){.kind = CATALOG_COMMUNICATOR, .value = key});
	player->communicator_key = key;
	return player->communicator;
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
		if (spool_is_timed(operation)) {
			cursor->next++;
			player->ticks = ticks_after(player, player->word, player->ticks, *words, player->base);
			player->word = *words;
			uint64_t time = time_of(player, player->ticks);
			player->time = time > player->time ? time : player->time;
			return out;
		}
		cursor->next += spool_length(operation);
		if (operation == OP_BASE)
			player->base = words[1];
		else if (operation > OP_BASE || out - line >= MOST_VALUES)
			continue;
		else if (operation == OP_NOTE && meaning_of(player, *words)->levels)
			out = put_levels(player, out, line, meaning_of(player, *words), &level);
		else if (operation == OP_NOTE)
			out = put_meaning(player, out, line, meaning_of(player, *words));
		else
			out = put_pair(player, out, line, spool_high(*words),
			               operation == OP_VALUE        ? spool_argument(*words)
			               : operation == OP_WIDE_VALUE ? (int64_t)words[1]
			                                            : communicator_number(player, words[1]));
	}
	player->word = 0;
	return out;
}

/* Events other than the entry and the exit of a frame. One that closes frames is played again for each of them. */
static struct merge_record *play_rare(struct player *player, struct merge_record *out)
{
	unsigned operation = spool_operation(player->word);
	bool closes = operation == OP_UNWIND || operation == OP_BEGIN || operation == OP_END;
	if (closes && replay_depth_after(player->word, player->frames.count) < player->frames.count)
		return put_closing(player, out, pop_frame(player));

	uint32_t type = 0;
	if (operation == OP_ENTER_UNSEEN) {
		push_frame(player, meaning_of(player, player->word), false);
	} else if (operation == OP_BEGIN || operation == OP_END) {
		bool begins_again = operation == OP_BEGIN && player->state != STATE_NOT_CREATED;
		player->state = operation == OP_BEGIN ? (uint8_t)spool_argument(player->word) : STATE_IDLE;
		player->paused = false;
		type = player->is_first_row && !begins_again ? TYPE_APPLICATION : 0;
	} else if (operation == OP_PAUSE || operation == OP_RESUME) {
		player->paused = operation == OP_PAUSE;
		type = TYPE_TRACING;
	}
	struct merge_record *line = put_state(player, out);
	if (operation == OP_MARK)
		out = put_meaning(player, line, line, meaning_of(player, player->word));
	else
		out = put_pair(player, line, line, type, operation == OP_BEGIN || operation == OP_RESUME);
	return finish_line(player, out, line);
}

struct merge_record *player_play(struct player *player, record_key until, struct merge_record *out,
                                 const struct merge_record *full)
{
	for (record_key key; out < full && player_peek(player, &key) && key < until;) {
		struct merge_record *line;
		if (spool_operation(player->word) == OP_ENTER) {
			const struct trace_definition *meaning = meaning_of(player, player->word);
			push_frame(player, meaning, true);
			line = put_state(player, out);
			out = put_meaning(player, line, line, meaning);
		} else if (spool_operation(player->word) == OP_LEAVE && player->frames.count) {
			const struct frame *frame = pop_frame(player);
			line = put_state(player, out);
			out = put_closing(player, line, frame);
		} else {
			out = play_rare(player, out);
			continue;
		}
		out = finish_line(player, out, line);
	}
	return out;
}
