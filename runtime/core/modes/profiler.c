#include "runtime/core/modes/profiler.h"

#include "base/hash.h"
#include "events/types.h"
#include "runtime/core/run/identity.h"
#include "runtime/core/system/pages.h"

/* What the profiler needs of a definition. Looking it up for every event would take a hash of its label. */
struct cached_definition {
	int64_t value;
	uint32_t type, line; /* `line` is the definition's ID if its type has a line type, else 0 */
	uint8_t state;
	bool is_mpi_call, is_cached;
};

struct profiler {
	struct profile_row *row;
	struct replay replay;
	uint64_t consumed, time;
	double ns_per_tick;
	ARRAY(struct cached_definition) definitions; /* by ID; all of the capacity is in use */
	uint32_t ended_call; /* the type of an MPI call that stays open for its messages, whose words follow its exit */
	uint32_t level;      /* of the call stack that follows the last timed event */
	bool has_ended, failed;
};

/* As in a trace, definitions that share a label share a value. */
int64_t profiler_value(const struct definition *definition)
{
	return !value_is_numbered(definition->type, definition->value, definition->label)
	               ? definition->value
	               : (int64_t)(hash_text(definition->address, definition->label) >> 1 | 1);
}

/* A throttled function has the line of its traced calls. */
static uint32_t line_of(uint32_t id)
{
	struct definition definition = *definition_of(id);
	if (definition.type != TYPE_THROTTLED_FUNCTION)
		return type_row(definition.type)->line_type ? id : 0;
	definition.type = TYPE_USER_FUNCTION;
	return definition_find(&definition);
}

/* Without memory the profiler fails, and its row stays as it is from then on. */
HOT_INLINE const struct cached_definition *look_up(struct profiler *profiler, uint32_t id)
{
	static const struct cached_definition nothing;
	if (UNLIKELY(id >= profiler->definitions.capacity) &&
	    !ARRAY_RESERVE(&pages_allocator, profiler->definitions, id + 1)) {
		profiler->failed = true;
		return &nothing;
	}
	struct cached_definition *cached = &profiler->definitions.items[id];
	if (UNLIKELY(!cached->is_cached)) { /* new pages are zeros */
		const struct definition *definition = definition_of(id);
		*cached = (struct cached_definition){profiler_value(definition),
		                                     definition->type,
		                                     line_of(id),
		                                     (uint8_t)definition->state,
		                                     type_is_mpi_call(definition->type),
		                                     true};
	}
	return cached;
}

static void put_state(struct profiler *profiler)
{
	profile_row_state(profiler->row, profiler->time, replay_state(&profiler->replay));
}

/* Passes on an event that opens no frame in the words. An OpenCL kernel's name is one, but is a frame in the profile. */
static void put_value(struct profiler *profiler, uint32_t type, int64_t value)
{
	if (type_role(type) == ROLE_KERNEL)
		profile_row_enter(profiler->row, profiler->time, type, value, 0);
	else if (type)
		profile_row_value(profiler->row, profiler->time, type, value);
}

HOT_INLINE void leave_ended_call(struct profiler *profiler)
{
	if (profiler->ended_call)
		profile_row_leave(profiler->row, profiler->time, profiler->ended_call, 0);
	profiler->ended_call = 0;
}

/* Call after the replay's clock has moved from `before`. */
HOT_INLINE void update_time(struct profiler *profiler, uint64_t before)
{
	uint64_t ticks = profiler->replay.clock.ticks;
	leave_ended_call(profiler);
	profiler->level = 0;
	if (LIKELY(ticks != before))
		profiler->time = (uint64_t)(int64_t)((double)(int64_t)(ticks - this_process.id.start.ticks) *
		                                     profiler->ns_per_tick);
}

HOT_INLINE void enter(struct profiler *profiler, uint32_t id, bool seen)
{
	const struct cached_definition *definition = look_up(profiler, id);
	uint8_t before = profiler->replay.state;
	if (UNLIKELY(profiler->failed ||
	             !replay_enter(&profiler->replay, &pages_allocator, seen ? id : 0, definition->state))) {
		profiler->failed = true;
		return;
	}
	if (profiler->replay.state != before)
		put_state(profiler);
	if (seen && definition->type)
		profile_row_enter(profiler->row, profiler->time, definition->type, definition->value, definition->line);
}

HOT_INLINE void leave(struct profiler *profiler, size_t depth)
{
	while (profiler->replay.frames.count > depth) {
		uint8_t before = profiler->replay.state;
		const struct cached_definition *definition =
			&profiler->definitions.items[replay_leave(&profiler->replay)];
		leave_ended_call(profiler);
		if (profiler->replay.state != before)
			put_state(profiler);
		if (definition->is_mpi_call)
			profiler->ended_call = definition->type;
		else if (definition->type)
			profile_row_leave(profiler->row, profiler->time, definition->type, definition->value);
	}
}

/* The function and the line of an address in a call stack both have its definition's ID as their value. */
static void put_level(struct profiler *profiler, uint32_t stack, uint32_t id)
{
	profile_row_value(profiler->row, profiler->time, stack + profiler->level, id);
	if (!profiler->level++)
		profile_row_value(profiler->row, profiler->time, type_row(stack)->line_type, id);
}

static void take_rare(struct profiler *profiler, const uint64_t *words)
{
	enum spool_operation operation = spool_operation(*words);
	const struct spool_message *message = (const void *)words;
	if (operation == OP_MARK || operation == OP_NOTE) {
		const struct cached_definition *definition = look_up(profiler, spool_argument(*words));
		if (type_first_level(definition->type))
			put_level(profiler, type_first_level(definition->type), spool_argument(*words));
		else
			put_value(profiler, definition->type, definition->value);
		if (definition->type == TYPE_THROTTLED_FUNCTION)
			put_value(profiler, TYPE_THROTTLED_LINE, definition->line);
	} else if (spool_is_timed(operation)) {
		leave(profiler, replay_depth_after(*words, profiler->replay.frames.count));
		replay_switch(&profiler->replay, *words);
		put_state(profiler);
	} else if (operation == OP_VALUE || operation == OP_WIDE_VALUE) {
		put_value(profiler, spool_high(*words), spool_value(words));
	} else if ((operation == OP_SEND || operation == OP_RECEIVE) && !spool_argument(*words)) {
		profile_row_message(profiler->row, operation == OP_SEND ? message->bytes : 0,
		                    operation == OP_RECEIVE ? message->bytes : 0);
	}
}

/* NULL without memory, or for a device's row that has no label yet. */
static struct profiler *profiler_of(const struct thread *thread, const char *label)
{
	struct profiler **profiler = ROW_DATA(thread, ROW_DATA_MODE, struct profiler *);
	if (!*profiler && !(*profiler = pages_resize(NULL, sizeof **profiler)))
		return NULL;
	if ((*profiler)->row)
		return *profiler;

	if ((row_is_device(thread) && !label) || !((*profiler)->row = profile_row_new(&pages_allocator, 0, label)))
		return NULL;
	(*profiler)->replay = (struct replay){.clock.ticks = this_process.id.start.ticks, .state = STATE_NOT_CREATED};
	put_state(*profiler);
	return *profiler;
}

static void advance(struct profiler *profiler, uint64_t ticks)
{
	uint64_t before = profiler->replay.clock.ticks;
	replay_advance(&profiler->replay.clock, ticks);
	update_time(profiler, before);
}

static void finish(struct profiler *profiler, const struct replay_end *end)
{
	if (end->unwind_ticks) {
		advance(profiler, replay_unwind_ticks(end));
		leave(profiler, end->unwind_depth);
	}
	advance(profiler, end->ticks);
	profiler->has_ended = true;
}

void profiler_take(const struct thread *thread, const char *label, struct mode_words given)
{
	struct profiler *profiler = profiler_of(thread, label);
	if (!profiler)
		return;
	/* The estimate of the clock's rate improves as the run goes on. An update shifts the current time by no more
	 * than the error of one clock reading. */
	profiler->ns_per_tick = 1 / clock_ticks_per_ns();
	const uint64_t *next =
		given.words + (profiler->consumed > given.position ? profiler->consumed - given.position : 0);
	for (unsigned operation; next < given.words + given.count && !profiler->failed;
	     next += spool_length(operation)) {
		operation = spool_operation(*next);
		uint64_t before = profiler->replay.clock.ticks;
		if (replay_tick(&profiler->replay.clock, next))
			update_time(profiler, before);
		if (operation == OP_ENTER || operation == OP_ENTER_UNSEEN)
			enter(profiler, spool_argument(*next), operation == OP_ENTER);
		else if (operation == OP_LEAVE || operation == OP_UNWIND)
			leave(profiler, replay_depth_after(*next, profiler->replay.frames.count));
		else
			take_rare(profiler, next);
	}
	profiler->consumed = given.position + given.count;
	if (given.end)
		finish(profiler, given.end);
}

struct profile_row *profiler_copy(const struct thread *thread)
{
	const struct profiler *profiler = *ROW_DATA(thread, ROW_DATA_MODE, struct profiler *);
	struct profile_row *row = profiler && profiler->row ? profile_row_copy(profiler->row) : NULL;
	if (!row)
		return NULL;

	struct profiler last = *profiler;
	last.row = row;
	if (!last.has_ended)
		finish(&last,
		       &(struct replay_end){clock_ticks(), thread->slot.unwind_ticks, thread->slot.unwind_depth});
	row->incomplete |= last.failed;
	profile_row_end(row, last.time);
	return row;
}
