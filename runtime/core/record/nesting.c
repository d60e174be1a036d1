#include "runtime/core/record/nesting.h"

#include "base/hash.h"
#include "runtime/core/process/state.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"

enum {
	SHALLOW_DEPTH = 64,            /* frames below it are never watched */
	WATCHED_DEPTH = (1 << 17) - 1, /* a row that gets so deep is watched, though all its ends have matched */
	REPEATED_PILE = 256,           /* the most frames that may pile up, if their definitions repeat */
	VARIED_PILE = 4096,            /* and if they do not */
	MISSES = 16,
};

struct nesting {
	/* Searches that failed: no frame from SHALLOW_DEPTH up to `depth` fits `key`. */
	struct miss {
		uint64_t key;
		uint32_t depth;
	} misses[MISSES];
	uint32_t lowest_entry; /* the least depth at which a frame has opened since the last search */
	uint32_t capacity;
	/* By depth: the negated stack pointer at the frame's entry, so it rises with recursion. 0 if it is unknown. */
	uintptr_t heights[];
};

static bool watch(struct thread *thread)
{
	if (thread->nesting && thread->nesting->capacity == thread->capacity)
		return true;
	struct hold hold;
	hold_begin(&hold);
	struct nesting *nesting = pages_resize(thread->nesting, sizeof *nesting + thread->capacity * sizeof(uintptr_t));
	if (nesting) {
		nesting->capacity = thread->capacity;
		thread->nesting = nesting;
		thread->fast_depth = SHALLOW_DEPTH;
	}
	hold_end(&hold);
	return nesting;
}

void nesting_reset(struct thread *thread)
{
	thread->nesting = pages_resize(thread->nesting, 0);
	thread->fast_depth = thread->capacity < WATCHED_DEPTH ? thread->capacity : WATCHED_DEPTH;
}

/* Whether the newest `count` frames have opened without the machine's stack growing. */
static bool is_pile(const struct thread *thread, uint32_t count, uintptr_t height)
{
	return thread->depth >= SHALLOW_DEPTH + count && thread->nesting->heights[thread->depth - count] >= height;
}

static bool top_is_users(const struct thread *thread)
{
	return definition_of(thread->frames[thread->depth - 1])->type == TYPE_USER_FUNCTION;
}

/* Whether the newest frame is neither the first of its definition in the pile, nor a recursion. */
static bool top_repeats(const struct thread *thread)
{
	const uintptr_t *heights = thread->nesting->heights;
	uint32_t top = thread->depth - 1;
	for (uint32_t depth = top; depth-- > thread->depth - REPEATED_PILE;)
		if (thread->frames[depth] == thread->frames[top] && heights[depth] >= heights[top])
			return true;
	return false;
}

static void report_pile(uint32_t id)
{
	static _Atomic bool has_reported;
	if (has_reported || atomic_exchange(&has_reported, true))
		return;
	const struct definition *definition = definition_of(id);
	const char *name = definition->address ? "a function" : definition->label;
	say_once("end", "\"%s\" begins again and again without an end; from now on a later begin ends it.", name);
	definition_note("regions that were never ended, such as \"%s\", were closed by a later begin", name);
}

static uint64_t close_pile(struct thread *thread, uintptr_t height, uint64_t ticks)
{
	uint32_t floor = is_pile(thread, VARIED_PILE, height) ? thread->depth - VARIED_PILE : thread->depth;
	while ((thread->depth > floor || (is_pile(thread, REPEATED_PILE, height) && top_repeats(thread))) &&
	       top_is_users(thread)) {
		report_pile(thread->frames[thread->depth - 1]);
		ticks = thread_pop(thread, ticks);
	}
	return ticks;
}

static bool grow(struct thread *thread)
{
	struct hold hold;
	hold_lock(&hold);
	bool grown = rows_grow_frames(thread);
	if (!grown) {
		say_once("stopped", "no memory for %u nested regions; recording stopped and the program goes on.",
		         thread->depth);
		state_stop(CUT_STOPPED);
	} else if (!thread->nesting) {
		nesting_reset(thread);
	}
	hold_unlock(&hold);
	return grown;
}

bool nesting_prepare(struct thread *thread, uint64_t *ticks)
{
	if (thread->depth == thread->capacity && !grow(thread))
		return false;
	if (thread->depth < thread->fast_depth || !watch(thread))
		return true;
	uintptr_t height = thread->reopening ? 0 : -(uintptr_t)__builtin_frame_address(0);
	if (height)
		*ticks = close_pile(thread, height, *ticks);
	struct nesting *nesting = thread->nesting;
	nesting->heights[thread->depth] = height;
	if (thread->depth < nesting->lowest_entry)
		nesting->lowest_entry = thread->depth;
	return true;
}

/* Either a definition, or any of a type that has the name or, without one, an address. */
struct wanted {
	uint32_t id, type;
	const char *name;
};

static bool fits(uint32_t id, struct wanted wanted)
{
	if (wanted.id)
		return id == wanted.id;
	const struct definition *definition = definition_of(id);
	return definition->type == wanted.type &&
	       (wanted.name ? strcmp(definition->label, wanted.name) == 0 : definition->address != 0);
}

/* The depth just above the newest frame that fits, from `low` to below `high`; 0 if there is none. */
static uint32_t search(const struct thread *thread, uint32_t low, uint32_t high, struct wanted wanted)
{
	for (uint32_t depth = high, tried = 0; depth > low; depth--)
		if (thread->frames[depth - 1] != tried && fits(tried = thread->frames[depth - 1], wanted))
			return depth;
	return 0;
}

static uint32_t search_watched(struct thread *thread, struct wanted wanted)
{
	struct nesting *nesting = thread->nesting;
	for (struct miss *miss = nesting->misses; miss < nesting->misses + MISSES; miss++)
		if (miss->depth > nesting->lowest_entry)
			miss->depth = nesting->lowest_entry;
	nesting->lowest_entry = UINT32_MAX;

	/* The key's own entry, or else the one that saves the least. */
	uint64_t key = hash_text((uint64_t)wanted.type << 32 | wanted.id, wanted.name);
	struct miss *miss = nesting->misses;
	for (struct miss *other = miss; other < nesting->misses + MISSES && miss->key != key; other++)
		if (other->key == key || other->depth < miss->depth)
			miss = other;

	uint32_t low = miss->key == key && miss->depth > SHALLOW_DEPTH ? miss->depth : SHALLOW_DEPTH;
	uint32_t found = search(thread, low, thread->depth, wanted);
	if (found)
		return found;
	*miss = (struct miss){key, thread->depth > low ? thread->depth : low};
	return search(thread, 0, SHALLOW_DEPTH, wanted);
}

/* The trace shows such a frame as longer than it was. */
static void note_skipped(const struct thread *thread, uint32_t found)
{
	static _Atomic bool has_noted;
	if (!has_noted && found < thread->depth && top_is_users(thread) && !atomic_exchange(&has_noted, true))
		definition_note(
			"some functions or regions had no end of their own, as after an exception or a jump, and "
			"last until the one around them ends");
}

static bool leave(struct thread *thread, struct wanted wanted, uint64_t ticks)
{
	bool is_deep = thread->depth > SHALLOW_DEPTH;
	uint32_t found =
		is_deep && thread->nesting ? search_watched(thread, wanted) : search(thread, 0, thread->depth, wanted);
	if (found) {
		note_skipped(thread, found);
		thread_unwind(thread, found - 1, ticks);
	} else if (is_deep) {
		watch(thread);
	}
	return found;
}

bool thread_leave_through(struct thread *thread, uint32_t id, uint64_t ticks)
{
	return id && leave(thread, (struct wanted){.id = id}, ticks);
}

bool thread_leave_named(struct thread *thread, uint32_t type, const char *name, uint64_t ticks)
{
	return leave(thread, (struct wanted){.type = type, .name = name}, ticks);
}

uint64_t thread_reopen(struct thread *thread, const uint32_t *ids, uint32_t count, uint64_t ticks)
{
	if (!count)
		return ticks;
	ticks = thread_mark(thread, 0, ticks);
	if (thread->mode != MODE_BURST)
		thread_value(thread, TYPE_RESUMED_FRAMES, count);
	thread->reopening = true;
	for (uint32_t i = 0; i < count; i++)
		ticks = thread_enter(thread, ids[i], ticks);
	thread->reopening = false;
	if (thread->mode != MODE_BURST)
		thread_value(thread, TYPE_RESUMED_FRAMES, 0);
	return ticks;
}
