#include "runtime/core/modes/profiler.h"

#include "base/hash.h"
#include "events/types.h"
#include "runtime/core/process/state.h"
#include "runtime/core/system/pages.h"

struct meaning {
	int64_t value, exit_value;
	uint32_t type, line_type;
	uint8_t state;
	bool is_known;
};

struct open_frame {
	uint32_t id; /* 0 if its entry was not seen */
	uint8_t state_before;
};

struct profiler {
	struct profile_row *row;
	uint64_t consumed, base, ticks, time;
	double ns_per_tick;
	struct meaning *meanings; /* by definition */
	struct open_frame *frames;
	size_t meaning_capacity, frame_capacity, depth;
	uint32_t ended_call; /* the type of an MPI call that is left once its messages, which follow, are known */
	uint8_t state;
	bool paused, has_ended, failed;
};

static struct profiler *profilers[PARAVER_MAX_ROWS];

/* As in a trace, definitions with one label have one value. */
int64_t profiler_value(const struct definition *definition)
{
	return !value_is_numbered(definition->type, definition->value)
	               ? definition->value
	               : (int64_t)(hash_text(definition->address, definition->label) >> 1 | 1);
}

/* Returns the items, with room for `index`. Without memory, the row is left as it stands. */
static void *with_room(struct profiler *profiler, void *items, size_t *capacity, size_t index, size_t item_size)
{
	void *grown = pages_resize(items, (2 * index + 128) * item_size);
	profiler->failed |= !grown;
	*capacity = grown ? 2 * index + 128 : *capacity;
	return grown ? grown : items;
}

HOT_INLINE const struct meaning *meaning_of(struct profiler *profiler, uint32_t id)
{
	static const struct meaning nothing;
	if (UNLIKELY(id >= profiler->meaning_capacity))
		profiler->meanings =
			with_room(profiler, profiler->meanings, &profiler->meaning_capacity, id, sizeof nothing);
	if (UNLIKELY(profiler->failed))
		return &nothing;
	struct meaning *meaning = &profiler->meanings[id];
	if (UNLIKELY(!meaning->is_known)) {
		const struct definition *definition = definition_of(id);
		*meaning = (struct meaning){profiler_value(definition), definition->exit_value,
		                            definition->type,           type_row(definition->type)->line_type,
		                            (uint8_t)definition->state, true};
	}
	return meaning;
}

HOT_INLINE void put_event(struct profiler *profiler, uint32_t type, int64_t value)
{
	if (type)
		profile_row_event(profiler->row, profiler->time, type, value);
}

HOT_INLINE void put_meaning(struct profiler *profiler, const struct meaning *meaning, uint32_t id)
{
	put_event(profiler, meaning->type, meaning->value);
	put_event(profiler, meaning->line_type, id);
}

static void put_state(struct profiler *profiler)
{
	profile_row_state(profiler->row, profiler->time, profiler->paused ? STATE_DISABLED : profiler->state);
}

HOT_INLINE void change_state(struct profiler *profiler, uint8_t next)
{
	if (next == profiler->state)
		return;
	profiler->state = next;
	put_state(profiler);
}

HOT_INLINE void leave_ended_call(struct profiler *profiler)
{
	put_event(profiler, profiler->ended_call, 0);
	profiler->ended_call = 0;
}

HOT_INLINE void advance(struct profiler *profiler, uint64_t ticks)
{
	leave_ended_call(profiler);
	if (UNLIKELY(ticks <= profiler->ticks))
		return;
	profiler->ticks = ticks;
	profiler->time =
		(uint64_t)(int64_t)((double)(int64_t)(ticks - state.identity.start.ticks) * profiler->ns_per_tick);
}

HOT_INLINE void enter(struct profiler *profiler, uint32_t id, bool seen)
{
	if (UNLIKELY(profiler->depth == profiler->frame_capacity))
		profiler->frames = with_room(profiler, profiler->frames, &profiler->frame_capacity, profiler->depth,
		                             sizeof *profiler->frames);
	const struct meaning *meaning = meaning_of(profiler, id);
	if (UNLIKELY(profiler->failed))
		return;
	profiler->frames[profiler->depth++] = (struct open_frame){seen ? id : 0, profiler->state};
	change_state(profiler, replay_state_within(meaning->state, profiler->state));
	if (seen)
		put_meaning(profiler, meaning, id);
}

HOT_INLINE void leave(struct profiler *profiler, size_t depth)
{
	while (profiler->depth > depth) {
		struct open_frame frame = profiler->frames[--profiler->depth];
		const struct meaning *meaning = &profiler->meanings[frame.id];
		leave_ended_call(profiler);
		change_state(profiler, frame.state_before);
		if (type_is_mpi_call(meaning->type))
			profiler->ended_call = meaning->type;
		else
			put_event(profiler, meaning->type, meaning->exit_value);
	}
}

static void take_rare(struct profiler *profiler, const uint64_t *words)
{
	enum spool_operation operation = spool_operation(*words);
	const struct spool_message *end = (const void *)words;
	switch (operation) {
	case OP_BEGIN:
	case OP_END:
		leave(profiler, 0);
		profiler->paused = false;
		profiler->state = operation == OP_BEGIN ? (uint8_t)spool_argument(*words) : STATE_IDLE;
		put_state(profiler);
		break;
	case OP_PAUSE:
	case OP_RESUME:
		profiler->paused = operation == OP_PAUSE;
		put_state(profiler);
		break;
	case OP_MARK:
	case OP_NOTE:
		put_meaning(profiler, meaning_of(profiler, spool_argument(*words)), spool_argument(*words));
		break;
	case OP_VALUE:
	case OP_WIDE_VALUE:
		put_event(profiler, spool_high(*words), spool_value(words));
		break;
	case OP_BASE:
		profiler->base = words[1];
		break;
	case OP_SEND:
	case OP_RECEIVE:
		if (!spool_argument(*words))
			profile_row_message(profiler->row, operation == OP_SEND ? end->bytes : 0,
			                    operation == OP_RECEIVE ? end->bytes : 0);
		break;
	default:
		break;
	}
}

/* NULL without memory, or for a device's row that has no label yet. */
static struct profiler *profiler_of(const struct thread *thread)
{
	struct profiler **profiler = &profilers[thread->row];
	if (!*profiler && !(*profiler = pages_resize(NULL, sizeof **profiler)))
		return NULL;
	if ((*profiler)->row)
		return *profiler;

	bool is_device = thread->slot.order >= ORDER_DEVICE;
	const char *label = is_device ? definition_find_text(CHUNK_ROW_LABEL, thread->row) : NULL;
	if ((is_device && !label) || !((*profiler)->row = profile_row_new(&pages_allocator, 0, label)))
		return NULL;
	(*profiler)->ticks = state.identity.start.ticks;
	change_state(*profiler, STATE_NOT_CREATED);
	return *profiler;
}

static void finish(struct profiler *profiler, const struct replay_end *end)
{
	if (end->unwind_ticks) {
		advance(profiler, end->unwind_ticks < end->ticks ? end->unwind_ticks : end->ticks);
		leave(profiler, end->unwind_depth);
	}
	advance(profiler, end->ticks);
	profiler->has_ended = true;
}

void profiler_take(const struct thread *thread, const uint64_t *words, size_t count, uint64_t position,
                   const struct replay_end *end)
{
	struct profiler *profiler = profiler_of(thread);
	if (!profiler)
		return;
	/* The rate improves as the run goes on. Each change moves the present by no more than a reading's error. */
	profiler->ns_per_tick = 1 / clock_ticks_per_ns();
	const uint64_t *next = words + (profiler->consumed > position ? profiler->consumed - position : 0);
	for (unsigned operation; next < words + count && !profiler->failed; next += spool_length(operation)) {
		operation = spool_operation(*next);
		if (spool_is_timed(operation))
			advance(profiler, profiler->base + spool_high(*next));
		if (operation == OP_ENTER || operation == OP_ENTER_UNSEEN)
			enter(profiler, spool_argument(*next), operation == OP_ENTER);
		else if (operation == OP_LEAVE || operation == OP_UNWIND)
			leave(profiler, replay_depth_after(*next, profiler->depth));
		else
			take_rare(profiler, next);
	}
	profiler->consumed = position + count;
	if (end)
		finish(profiler, end);
}

struct profile_row *profiler_copy(const struct thread *thread)
{
	const struct profiler *profiler = profilers[thread->row];
	struct profile_row *row = profiler && profiler->row ? profile_row_copy(profiler->row) : NULL;
	if (!row)
		return NULL;

	struct profiler last = *profiler;
	last.row = row;
	if (!last.has_ended)
		finish(&last,
		       &(struct replay_end){clock_ticks(), thread->slot.unwind_ticks, thread->slot.unwind_depth});
	if (last.failed)
		profile_row_lose(row);
	profile_row_end(row, last.time);
	return row;
}
