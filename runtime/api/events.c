/* events.c: tracecc.h's typed events and their labels. Types and labels that clash with the tracer's own are
 * changed. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/api/include/tracecc.h"
#include "runtime/api/shown_type.h"
#include "runtime/common/name.h"
#include "runtime/core/record/id_cache.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"

enum {
	/* The new numbers of types that cannot keep their own. */
	MOVED_OWN = 1000000000,
	MOVED_LARGE = 2000000000,
	MOVED_SPAN = 100000000,
	SMALL_VALUES = 64,
	PAIR_BITS = 10,
};

static const char *const own_labels[] = {
#define EVENT_TYPE(name, number, label, ...) label,
#include "events/types.def"
};

static const char *const own_label_starts[] = {"Caller at level ", "Caller line at level ", "Sampled function",
                                               "Sampled line", "PAPI_"};

static bool is_own(uint32_t type)
{
	switch (type) {
#define EVENT_TYPE(name, number, ...) case number:
#include "events/types.def"
		return true;
	default:
#define TYPE_RANGE(name, first, count, ...) type - (first) < (count) ||
		return
#include "events/types.def"
			false;
	}
}

__attribute__((noinline)) uint32_t api_move_type(uint32_t type)
{
	static _Atomic bool was_said;
	bool fits = type && type <= INT32_MAX;
	if (fits && !is_own(type))
		return type;
	uint32_t moved = type <= INT32_MAX ? MOVED_OWN + type : MOVED_LARGE + type % MOVED_SPAN;
	if (!was_said && !atomic_exchange(&was_said, true)) {
		const char *why = fits ? "is one of the tracer's own" : "is outside 1 to 2147483647";
		say_once("type", "event type %u %s; it is shown as %u, and others like it are moved too.", type, why,
		         moved);
		definition_note("the program's event type %u is shown as %u", type, moved);
	}
	return moved;
}

/* Pairs of a type and a small value get definitions, with which an event takes one word and not two. The first pair
 * to hash to an entry keeps it, which bounds the number of definitions. */
static id_cache_entry pairs[1 << PAIR_BITS];

/* Returns the pair's definition, or 0. */
HOT_INLINE uint32_t pair_id(uint32_t type, int64_t value)
{
	if (type - 1 >= FIRST_OWN_TYPE - 1 || (uint64_t)value >= SMALL_VALUES)
		return 0;
	uint64_t key = (uint64_t)(type * SMALL_VALUES + (uint32_t)value) << 32;
	id_cache_entry *entry = &pairs[key * 0x61c88647 >> (64 - PAIR_BITS)];
	uint32_t id;
	if (LIKELY(id_cache_find(entry, key, &id)))
		return id;
	return id ? 0 : id_cache_store(entry, key, definition_id(&(struct definition){.type = type, .value = value}));
}

void tracecc_event(uint32_t type, int64_t value)
{
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (UNLIKELY(!thread))
		return;
	uint32_t id = pair_id(type, value);
	thread_mark(thread, id, clock_ticks());
	if (!id)
		thread_value(thread, api_shown_type(type), value);
	thread_release(thread);
}

void tracecc_events(size_t count, const uint32_t *types, const int64_t *values)
{
	struct thread *thread = types && values ? thread_acquire_for(RECORD_USER) : NULL;
	if (UNLIKELY(!thread))
		return;
	uint64_t ticks = clock_ticks();
	for (size_t i = 0; i < count; i++) {
		if (i % MOST_ON_A_LINE == 0)
			ticks = thread_mark(thread, 0, ticks);
		thread_value(thread, api_shown_type(types[i]), values[i]);
	}
	thread_release(thread);
}

/* Compares the label as Paraver will see it: trimmed, and with blanks for control characters. */
static bool is_own_label(const char *label)
{
	char plain[NAME_BYTES], *end = plain;
	for (const unsigned char *c = (const void *)label; *c && end < plain + sizeof plain - 1; c++)
		if (*c > ' ' || end > plain)
			*end++ = (char)(*c > ' ' ? *c : ' ');
	while (end > plain && end[-1] == ' ')
		end--;
	*end = '\0';

	for (size_t i = 0; i < sizeof own_labels / sizeof *own_labels; i++)
		if (strcmp(plain, own_labels[i]) == 0)
			return true;
	for (size_t i = 0; i < sizeof own_label_starts / sizeof *own_label_starts; i++)
		if (strncmp(plain, own_label_starts[i], strlen(own_label_starts[i])) == 0)
			return true;
	return false;
}

void tracecc_label_type(uint32_t type, const char *label)
{
	struct thread *thread = label ? thread_acquire_for(RECORD_USER) : NULL;
	if (!thread)
		return;
	name_check(label, strlen(label), SPOOL_TEXT_BYTES);
	char marked[NAME_BYTES];
	snprintf(marked, sizeof marked, "%s (user)", label);
	definition_label_type(api_shown_type(type), is_own_label(label) ? marked : label);
	thread_release(thread);
}

void tracecc_label_value(uint32_t type, int64_t value, const char *label)
{
	struct thread *thread = label ? thread_acquire_for(RECORD_USER) : NULL;
	if (!thread)
		return;
	name_check(label, strlen(label), SPOOL_TEXT_BYTES);
	if (value >= INT32_MIN && value <= INT32_MAX)
		definition_label_value(api_shown_type(type), (int32_t)value, label);
	else
		say_once("label",
		         "Paraver has labels only for 32-bit values; %" PRId64 " of type %u is shown as a number.",
		         value, type);
	thread_release(thread);
}
