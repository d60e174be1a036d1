#include "runtime/core/record/nesting.h"

#include "base/hash.h"
#include "events/types.h"
#include "runtime/core/record/definition.h"
#include "runtime/core/record/rows.h"
#include "runtime/core/run/recording.h"
#include "runtime/core/run/say.h"
#include "runtime/core/system/hold.h"
#include "runtime/core/system/pages.h"

enum {
	SHALLOW_DEPTH = 64,            /* frames below it are never watched */
	WATCHED_DEPTH = (1 << 17) - 1, /* a row this deep is watched even if all its ends have matched */
	REPEATED_PILE = 256,           /* the most frames that may pile up, if their definitions repeat */
	VARIED_PILE = 4096,            /* the most if they do not repeat */
	MISSES = 16,
};

struct nesting {
	/* Searches that failed: no frame from SHALLOW_DEPTH up to `depth` fits `key`. */
	struct failed_search {
		uint64_t key;
		uint32_t depth;
	} misses[MISSES];
	uint32_t lowest_entry; /* the least depth at which a frame has opened since the last search */
	uint32_t capacity;
	/* By depth: the negated stack pointer at the frame's entry, so it rises with recursion. 0 if it is unknown. */
	uintptr_t heights[];
};

static struct nesting **watch_of(const struct thread *thread)
{
	return ROW_DATA(thread, ROW_DATA_NESTING, struct nesting *);
}

static bool watch(struct thread *thread)
{
	if (*watch_of(thread) && (*watch_of(thread))->capacity == thread->capacity)
		return true;
	HOLD(NULL);
	struct nesting *nesting =
		pages_resize(*watch_of(thread), sizeof *nesting + thread->capacity * sizeof(uintptr_t));
	if (nesting) {
		nesting->capacity = thread->capacity;
		*watch_of(thread) = nesting;
		thread->fast_depth = SHALLOW_DEPTH;
	}
	return nesting;
}

void nesting_reset(struct thread *thread)
{
	*watch_of(thread) = pages_resize(*watch_of(thread), 0);
	thread->fast_depth = thread->capacity < WATCHED_DEPTH ? thread->capacity : WATCHED_DEPTH;
}

/* These three look at the row's stack as if it were `depth` deep. */

/* Whether the newest `count` frames have opened without the machine's stack growing. */
static bool is_pile(const struct thread *thread, uint32_t depth, uint32_t count, uintptr_t height)
{
	return depth >= SHALLOW_DEPTH + count && (*watch_of(thread))->heights[depth - count] >= height;
}

/* Only Python's functions have a state. They always end, and their recursion need not grow the machine's stack. */
static bool top_is_users(const struct thread *thread, uint32_t depth)
{
	const struct definition *top = definition_of(thread->frames[depth - 1]);
	return top->type == TYPE_USER_FUNCTION && !top->state;
}

/* Whether the newest frame is neither the first of its definition in the pile, nor a recursion. */
static bool top_repeats(const struct thread *thread, uint32_t depth)
{
	const uintptr_t *heights = (*watch_of(thread))->heights;
	for (uint32_t top = depth - 1, other = top; other-- > depth - REPEATED_PILE;)
		if (thread->frames[other] == thread->frames[top] && heights[other] >= heights[top])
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

static uint32_t depth_below_pile(const struct thread *thread, uintptr_t height)
{
	uint32_t depth = thread->depth,
		 floor = is_pile(thread, depth, VARIED_PILE, height) ? depth - VARIED_PILE : depth;
	while ((depth > floor || (is_pile(thread, depth, REPEATED_PILE, height) && top_repeats(thread, depth))) &&
	       top_is_users(thread, depth))
		report_pile(thread->frames[--depth]);
	return depth;
}

static bool grow(struct thread *thread)
{
	HOLD(&core_lock);
	bool grown = rows_grow_frames(thread);
	if (!grown) {
		say_once("stopped", "no memory for %u nested regions; recording stopped and the program goes on.",
		         thread->depth);
		recording_stop(CUT_STOPPED);
	} else if (!*watch_of(thread)) {
		nesting_reset(thread);
	}
	return grown;
}

bool nesting_prepare(struct thread *thread, uint32_t *depth)
{
	if (thread->depth == thread->capacity && !grow(thread))
		return false;
	if (thread->depth < thread->fast_depth || !watch(thread))
		return true;
	uintptr_t height = thread->reopening ? 0 : -(uintptr_t)__builtin_frame_address(0);
	if (height)
		*depth = depth_below_pile(thread, height);
	struct nesting *nesting = *watch_of(thread);
	nesting->heights[*depth] = height;
	if (*depth < nesting->lowest_entry)
		nesting->lowest_entry = *depth;
	return true;
}

static bool fits(uint32_t id, struct wanted_frame wanted)
{
	if (wanted.id)
		return id == wanted.id;
	const struct definition *definition = definition_of(id);
	return definition->type == wanted.type &&
	       (wanted.name ? strcmp(definition->label, wanted.name) == 0 : definition->address != 0);
}

/* Searches the depths from `low` up to but not including `high`, with the result of nesting_find. */
static uint32_t search(const struct thread *thread, uint32_t low, uint32_t high, struct wanted_frame wanted)
{
	for (uint32_t depth = high, tried = 0; depth > low; depth--)
		if (thread->frames[depth - 1] != tried && fits(tried = thread->frames[depth - 1], wanted))
			return depth;
	return 0;
}

static uint32_t search_watched(struct thread *thread, struct wanted_frame wanted)
{
	struct nesting *nesting = *watch_of(thread);
	for (struct failed_search *miss = nesting->misses; miss < nesting->misses + MISSES; miss++)
		if (miss->depth > nesting->lowest_entry)
			miss->depth = nesting->lowest_entry;
	nesting->lowest_entry = UINT32_MAX;

	/* Use the key's own entry, or else replace the entry that saves the shortest search. */
	uint64_t key = hash_text((uint64_t)wanted.type << 32 | wanted.id, wanted.name);
	struct failed_search *miss = nesting->misses;
	for (struct failed_search *other = miss; other < nesting->misses + MISSES && miss->key != key; other++)
		if (other->key == key || other->depth < miss->depth)
			miss = other;

	uint32_t low = miss->key == key && miss->depth > SHALLOW_DEPTH ? miss->depth : SHALLOW_DEPTH;
	uint32_t found = search(thread, low, thread->depth, wanted);
	if (found)
		return found;
	*miss = (struct failed_search){key, thread->depth > low ? thread->depth : low};
	return search(thread, 0, SHALLOW_DEPTH, wanted);
}

/* The frames above the one that was found end late, so the trace shows them as longer than they were. */
static void note_skipped(const struct thread *thread, uint32_t found)
{
	static _Atomic bool has_noted;
	if (!has_noted && found < thread->depth && top_is_users(thread, thread->depth) &&
	    !atomic_exchange(&has_noted, true))
		definition_note(
			"some functions or regions had no end of their own, as after an exception or a jump, and "
			"last until the one around them ends");
}

uint32_t nesting_find(struct thread *thread, struct wanted_frame wanted)
{
	bool is_deep = thread->depth > SHALLOW_DEPTH;
	uint32_t found = is_deep && *watch_of(thread) ? search_watched(thread, wanted)
	                                              : search(thread, 0, thread->depth, wanted);
	if (found)
		note_skipped(thread, found);
	else if (is_deep)
		watch(thread);
	return found;
}
