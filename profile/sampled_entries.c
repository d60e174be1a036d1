#include "profile/sampled_entries.h"

#include <string.h>

#include "events/label.h"

enum { MAX_INLINED = 12, MAX_FUNCTIONS = 256 };

/* The entries of a value's function and of those that it was inlined into. The minor key is the value. */
struct value_functions {
	struct map_key key;
	uint32_t count, entries[MAX_INLINED];
};

struct stack_adder {
	struct profile *profile;
	const struct profile_labels *labels;
	struct map values;
	uint32_t functions[MAX_FUNCTIONS], depth; /* the entries of one stack, outermost first */
};

static const struct value_functions *functions_of(struct stack_adder *adder, int64_t value)
{
	const struct profile_labels *labels = adder->labels;
	struct value_functions *found = map_get(&adder->values, 0, (uint64_t)value);
	if (!found || found->count)
		return found;
	const char *name = labels->value(labels->context, TYPE_SAMPLE, value);
	do
		found->entries[found->count] = profile_find_entry(adder->profile, &IDENTITY(KIND_SAMPLED_FUNCTION),
		                                                  name ? name : SYMBOL_UNRESOLVED, "");
	while (++found->count < MAX_INLINED && labels->inlined_into &&
	       (name = labels->inlined_into(labels->context, value, found->count)));
	return found;
}

/* What lies outside `main` is left out, and so is a function that repeats its caller. */
static bool push(struct stack_adder *adder, int64_t value)
{
	const struct value_functions *found = functions_of(adder, value);
	for (uint32_t i = found ? found->count : 0; i--;) {
		uint32_t function = found->entries[i];
		if (function == NO_ITEM)
			return false;
		if (adder->depth == MAX_FUNCTIONS || strcmp(profile_entry(adder->profile, function)->name, "main") == 0)
			adder->depth = 0;
		if (!adder->depth || adder->functions[adder->depth - 1] != function)
			adder->functions[adder->depth++] = function;
	}
	return found;
}

static void count(struct profile *profile, uint32_t index, uint64_t inclusive, uint64_t exclusive)
{
	if (index == NO_ITEM)
		return;
	profile_entry(profile, index)->figures.sums.inclusive += inclusive;
	profile_entry(profile, index)->figures.sums.exclusive += exclusive;
}

static void count_stack(struct stack_adder *adder, uint64_t samples)
{
	uint32_t path = NO_ITEM;
	for (uint32_t level = 0; level < adder->depth; level++) {
		uint32_t function = adder->functions[level], first = 0;
		uint64_t own = level + 1 == adder->depth ? samples : 0;
		while (adder->functions[first] != function)
			first++;
		count(adder->profile, function, first == level ? samples : 0, own);
		if (level && path == NO_ITEM)
			continue;
		path = profile_find_entry(
			adder->profile, &(struct entry_figures){KIND_SAMPLED_PATH, path, .function = function}, "", "");
		count(adder->profile, path, samples, own);
	}
}

/* Code without debug information has one row for each function. */
static void count_line(struct stack_adder *adder, int64_t line, uint64_t samples)
{
	const struct profile_labels *labels = adder->labels;
	struct label_location location = label_location(labels->value(labels->context, TYPE_SAMPLE_LINE, line));
	const char *function = profile_entry(adder->profile, adder->functions[adder->depth - 1])->name;
	count(adder->profile, profile_find_entry(adder->profile, &IDENTITY(KIND_SAMPLED_LINE), function, location.text),
	      0, samples);
}

void sampled_entries_add(struct profile *profile, const struct row_samples *samples,
                         const struct profile_labels *labels)
{
	struct stack_adder adder = {profile, labels,
	                            .values = MAP_WITH(profile->allocator, struct value_functions, UINT32_MAX / 2)};
	MAP_EACH (const struct stack_node, place, &samples->places) {
		bool named = true;
		adder.depth = 0;
		for (const struct stack_node *caller = place; (uint32_t)caller->key.major;) {
			caller = map_at(&samples->callers, (uint32_t)caller->key.major - 1);
			named &= push(&adder, (int64_t)caller->key.minor);
		}
		if (!named || !push(&adder, (int64_t)place->key.minor)) {
			profile->totals.incomplete = true;
			continue;
		}
		count_stack(&adder, place->samples);
		count_line(&adder, (int64_t)(place->key.major >> 32), place->samples);
	}
	map_clear(&adder.values);
	profile->totals.incomplete |= samples->were_lost;
	if (samples->were_cut)
		profile_add_note(profile, "there were too many call stacks, so some samples lack their outer callers");
}
