#include "profile/task.h"

#include <inttypes.h>
#include <sys/param.h>

#include "events/label.h"
#include "profile/efficiency.h"
#include "profile/objects.h"
#include "profile/sampled_entries.h"

/* Entries, since a task's threads may all have the same. */
enum { MOST_RESERVED = 1 << 15 };

#define ONE_TIME(time, rank) ((struct time_spread){1, time, time, time, rank})

/* An entry's time in one row or task, in which several values may have its label. The key is the entry's index. */
struct entry_time {
	struct map_key key;
	uint64_t time;
};

/* A task that is being added. */
struct task_adder {
	struct profile *profile;
	const struct profile_labels *labels;
	uint32_t rank;
	struct map row_times, task_times;
};

static uint32_t add_to_entry(struct task_adder *adder, struct entry_figures identity, const char *name,
                             const char *location, struct entry_sums sums)
{
	identity.sums = sums;
	uint32_t index = profile_find_entry(adder->profile, &identity, name, location);
	if (index == NO_ITEM)
		return NO_ITEM;
	profile_add_sums(&profile_entry(adder->profile, index)->figures.sums, &sums);
	/* A row may report the last calls of other threads. */
	if (sums.untraced_calls && !sums.calls && !sums.inclusive)
		return index;
	struct entry_time *in_row = map_get(&adder->row_times, index, 0);
	if (in_row)
		in_row->time += identity.kind == KIND_PATH ? sums.inclusive : sums.exclusive;
	adder->profile->totals.incomplete |= !in_row;
	return index;
}

static void close_row(struct task_adder *adder)
{
	MAP_EACH (const struct entry_time, in_row, &adder->row_times) {
		struct profile_entry *entry = profile_entry(adder->profile, (uint32_t)in_row->key.major);
		profile_add_spread(&entry->figures.threads, &ONE_TIME(in_row->time, adder->rank));
		struct entry_time *in_task = map_get(&adder->task_times, in_row->key.major, 0);
		if (in_task)
			in_task->time = MAX(in_task->time, in_row->time);
		adder->profile->totals.incomplete |= !in_task;
	}
	map_clear(&adder->row_times);
}

static uint32_t add_function(struct task_adder *adder, const struct profile_row *row,
                             const struct row_function *function)
{
	const struct profile_labels *labels = adder->labels;
	uint32_t type = (uint32_t)function->key.major;
	int64_t value = (int64_t)function->key.minor;
	char number[48];
	if (row->has_gaps && !function->sums.calls && !function->sums.untraced_calls && !function->sums.inclusive &&
	    !function->sums.exclusive)
		return NO_ITEM;

	struct label_location location = label_location(
		function->line ? labels->value(labels->context, type_row(type)->line_type, function->line) : NULL);
	const char *name = type == POLLING_LOOP_TYPE           ? "polling loop"
	                   : type_role(type) == ROLE_CONSTRUCT ? type_row(type)->label
	                                                       : labels->value(labels->context, type, value);
	snprintf(number, sizeof number, "type %" PRIu32 " value %" PRId64, type, value);
	return add_to_entry(adder, IDENTITY(function->kind), name ? name : number, location.text, function->sums);
}

/* `functions` maps the row's functions to entries. `paths` is filled in the same way for the row's paths. */
static void add_paths(struct task_adder *adder, const struct profile_row *row, const uint32_t *functions,
                      uint32_t *paths)
{
	for (size_t i = 0; i < row->paths.count; i++) {
		const struct row_path *path = map_at(&row->paths, i);
		bool root = path->key.major == NO_ITEM;
		struct entry_figures identity = {.kind = KIND_PATH,
		                                 .parent = root ? NO_ITEM : paths[path->key.major],
		                                 .function = functions[path->key.minor]};
		struct entry_sums sums = {
			.calls = path->calls, .inclusive = path->inclusive, .exclusive = path->exclusive};
		bool known = identity.function != NO_ITEM && (root || identity.parent != NO_ITEM) &&
		             (path->calls || path->inclusive || !row->has_gaps);
		paths[i] = known ? add_to_entry(adder, identity, "", "", sums) : NO_ITEM;
	}
}

static void add_call_sites(struct task_adder *adder, const struct profile_row *row, const uint32_t *functions)
{
	const struct profile_labels *labels = adder->labels;
	MAP_EACH (const struct row_site, site, &row->sites) {
		struct entry_figures identity = {KIND_CALL_SITE, NO_ITEM,
		                                 .function = functions[(uint32_t)site->key.major]};
		struct label_location location = label_location(
			labels->value(labels->context, TYPE_CALLER_LINE, (int64_t)(site->key.major >> 32)));
		const char *caller = labels->value(labels->context, TYPE_CALLER, (int64_t)site->key.minor);
		if (identity.function != NO_ITEM)
			add_to_entry(adder, identity, caller ? caller : SYMBOL_UNRESOLVED, location.text,
			             (struct entry_sums){.calls = site->calls, .exclusive = site->time});
	}
}

/* If `functions` is NULL, adds only the counters' totals for the row. */
static void add_counters(struct task_adder *adder, const struct profile_row *row, const uint32_t *functions)
{
	MAP_EACH (const struct row_counter, counter, &row->counters) {
		struct entry_figures identity = IDENTITY(KIND_COUNTER);
		identity.type = (uint32_t)counter->key.minor;
		if (counter->key.major != NO_ITEM &&
		    (!functions || (identity.parent = functions[counter->key.major]) == NO_ITEM))
			continue;

		char name[128];
		const char *label = adder->labels->type(adder->labels->context, identity.type);
		if (label)
			snprintf(name, sizeof name, "%.*s",
			         (int)strcspn(label, type_is_counter(identity.type) ? " " : ""), label);
		else
			snprintf(name, sizeof name, "%" PRIu32, identity.type);
		add_to_entry(adder, identity, name, "",
		             (struct entry_sums){.calls = counter->sum, .unpaired = counter->sum - counter->paired});
	}
	if (row->has_several_sets)
		profile_add_note(adder->profile, "there are several counter sets, so a counter's total covers only the "
		                                 "time in which its set was active");
}

static void add_states(struct task_adder *adder, const struct profile_row *row)
{
	static const char *const names[ROW_STATES] = {
#define STATE(name, number, label, ...) [number] = label,
#include "events/states.def"
#undef STATE
	};
	for (size_t state = 0; state < ROW_STATES; state++)
		if (row->state_times[state])
			add_to_entry(adder, IDENTITY(KIND_STATE), names[names[state] ? state : STATE_OTHERS], "",
			             (struct entry_sums){.exclusive = row->state_times[state]});
}

static void add_row(struct task_adder *adder, struct profile_row *const *rows, size_t count, size_t index)
{
	const struct profile_row *row = rows[index];
	struct profile_totals *totals = &adder->profile->totals;
	uint32_t *functions = allocator_resize(row->allocator, NULL,
	                                       (row->functions.count + row->paths.count + 1) * sizeof *functions);
	totals->incomplete |= !functions || row->incomplete;
	if (!functions)
		return;
	for (size_t i = 0; i < row->functions.count; i++)
		functions[i] = add_function(adder, row, map_at(&row->functions, i));
	add_counters(adder, row, functions);

	totals->duration = MAX(totals->duration, row->now - row->start);
	if (row->device) {
		char rank[32];
		snprintf(rank, sizeof rank, "rank %" PRIu32, adder->rank);
		add_to_entry(adder, IDENTITY(KIND_DEVICE), row->device, rank,
		             (struct entry_sums){.exclusive = row->busy_time});
	} else {
		add_paths(adder, row, functions, functions + row->functions.count);
		add_call_sites(adder, row, functions);
		sampled_entries_add(adder->profile, &row->samples, adder->labels);
		add_states(adder, row);
		if (!index)
			profile_efficiency_add(adder->profile, adder->rank, rows, count, functions);
		totals->threads++;
		totals->events += row->events;
		MAP_EACH (const struct row_function, function, &row->functions)
			totals->untraced_calls += function->sums.untraced_calls;
		totals->worst_events = MAX(totals->worst_events, row->events);
		totals->flush_time += row->flush_time;
		totals->paths_folded |= row->paths_folded;
	}
	allocator_free(row->allocator, functions);
}

void profile_task_add(struct profile *profile, uint32_t rank, struct profile_row *const *rows, size_t count,
                      const struct profile_labels *labels)
{
	struct map empty = MAP_WITH(profile->allocator, struct entry_time, PROFILE_MAX_ENTRIES);
	struct task_adder adder = {profile, labels, rank, empty, empty};
	size_t monitors = 0, room = 0;
	for (size_t i = 0; i < count; i++)
		room = MIN(room + (rows[i] ? rows[i]->functions.count + rows[i]->paths.count + ROW_STATES : 0),
		           MOST_RESERVED);
	map_reserve(&profile->entries, room);
	map_reserve(&adder.task_times, room);
	for (size_t i = 0; i < count; i++) {
		if (rows[i] && rows[i]->is_monitor) {
			add_counters(&adder, rows[i], NULL);
			monitors++;
		} else if (rows[i]) {
			add_row(&adder, rows, count, i);
		}
		close_row(&adder);
	}
	MAP_EACH (const struct entry_time, in_task, &adder.task_times)
		profile_add_spread(&profile_entry(profile, (uint32_t)in_task->key.major)->figures.ranks,
		                   &ONE_TIME(in_task->time, rank));
	map_clear(&adder.task_times);
	profile_objects_add(profile, rank, rows, count, labels);
	profile->totals.ranks += !monitors || monitors < count;
}
