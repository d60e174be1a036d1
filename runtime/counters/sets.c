#include "runtime/counters/sets.h"

#include <stdio.h>
#include <string.h>

#include "runtime/core/record/definition.h"
#include "runtime/core/run/say.h"
#include "runtime/counters/look_up.h"
#include "runtime/counters/papi.h"

#define SEPARATORS ", \t\r\n"

enum { MOST_NOTES = 16 };

static char notes[MOST_NOTES][512];
static size_t note_count;

static void leave_out(const char *name, const char *reason)
{
	say_once(name, "counter %s is left out: %s.", name, reason);
	if (note_count < MOST_NOTES)
		snprintf(notes[note_count++], sizeof *notes, "counter %.255s is left out: %.230s", name, reason);
}

/* MurmurHash2 with seed 0, which gives native events the numbers that they have in Extrae's traces. */
static uint32_t hash_name(const char *name)
{
	const uint32_t factor = 0x5bd1e995;
	uint32_t left = (uint32_t)strlen(name), hash = left;
	for (; left; name += 4) {
		uint32_t word = 0, bytes = left < 4 ? left : 4;
		for (uint32_t i = 0; i < bytes; i++)
			word |= (uint32_t)(unsigned char)name[i] << 8 * i;
		left -= bytes;
		if (bytes == 4) {
			word *= factor;
			hash = hash * factor ^ (word ^ word >> 24) * factor;
		} else {
			hash = (hash ^ word) * factor;
		}
	}
	hash = (hash ^ hash >> 13) * factor;
	return hash ^ hash >> 15;
}

const struct counter *sets_find_counter(const struct counter_set *set, uint32_t type)
{
	for (const struct counter *counter = set->counters; counter < set->counters + set->count; counter++)
		if (counter->type == type)
			return counter;
	return NULL;
}

static bool clashes(const struct counter_sets *sets, const struct counter *counter)
{
	for (size_t i = 0; i <= sets->count; i++) {
		const struct counter *other = sets_find_counter(&sets->all[i], counter->type);
		if (other && strcmp(other->name, counter->name) != 0)
			return true;
	}
	return false;
}

static void give_type(const struct counter_sets *sets, struct counter *counter)
{
	if (counter->preset >= 0) {
		counter->type = TYPE_PRESET_COUNTERS + (uint32_t)counter->preset;
		return;
	}
	uint32_t first = counter->component != COMPONENT_KERNEL && papi_is_uncore(counter) ? TYPE_UNCORE_COUNTERS
	                                                                                   : TYPE_NATIVE_COUNTERS;
	counter->type = first + hash_name(counter->name) % TYPE_NATIVE_COUNTERS_COUNT;
	while (clashes(sets, counter)) {
		char longer[COUNTER_NAME_BYTES + 16];
		snprintf(longer, sizeof longer, "%s%u", counter->name, counter->type);
		counter->type = first + hash_name(longer) % TYPE_NATIVE_COUNTERS_COUNT;
	}
}

/* Adds a counter to the set that is being filled, which `sets->count` does not include yet. */
static void add_counter(struct counter_sets *sets, const char *name, size_t length)
{
	struct counter_set *set = &sets->all[sets->count];
	struct counter counter = {0};
	snprintf(counter.name, sizeof counter.name, "%.*s", (int)length, name);
	const char *failure = counter_look_up(&counter);
	if (!failure && set->count == MOST_COUNTERS)
		failure = "a set holds 16 counters; start another with ;";
	if (failure) {
		leave_out(counter.name, failure);
		return;
	}
	give_type(sets, &counter);
	if (sets_find_counter(set, counter.type))
		return;
	size_t place = set->count++;
	for (; place && set->counters[place - 1].component > counter.component; place--)
		set->counters[place] = set->counters[place - 1];
	set->counters[place] = counter;
}

static void keep_what_counts(struct counter_set *set)
{
	struct meter meter;
	size_t faulty;
	for (const char *failure; (failure = meter_open(&meter, set, &faulty));) {
		leave_out(set->counters[faulty].name, failure);
		set->count--;
		memmove(&set->counters[faulty], &set->counters[faulty + 1],
		        (set->count - faulty) * sizeof(struct counter));
	}
	meter_close(&meter);
}

void sets_parse(struct counter_sets *sets, const char *text)
{
	while (*(text += strspn(text, SEPARATORS ";"))) {
		if (sets->count == MOST_SETS) {
			say_once("sets", "TRACECC_COUNTERS has more than %d sets; the others are left out.", MOST_SETS);
			return;
		}
		for (size_t length; (length = strcspn(text, SEPARATORS ";"));) {
			add_counter(sets, text, length);
			text += length + strspn(text + length, SEPARATORS);
		}
		keep_what_counts(&sets->all[sets->count]);
		sets->count += sets->all[sets->count].count > 0;
	}
}

void sets_declare(const struct counter_sets *sets)
{
	for (size_t i = 0; i < note_count; i++)
		definition_note("%s", notes[i]);
	for (const struct counter_set *set = sets->all; set < sets->all + sets->count; set++) {
		for (const struct counter *counter = set->counters; counter < set->counters + set->count; counter++) {
			char label[sizeof counter->name + sizeof counter->description + 4];
			snprintf(label, sizeof label, "%s [%s]", counter->name, counter->description);
			definition_label_type(counter->type, label);
			if (counter->may_miss_time)
				definition_note("%s counts on only one of this CPU's kinds of core", counter->name);
		}
	}
}
