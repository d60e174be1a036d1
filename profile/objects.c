/* objects.c: a KIND_OBJECT entry has its allocation's caller as its location. Each piece of code that used it is a child of
 * KIND_OBJECT_USER. Both keep their access_figures in `sums`, so that profiles combine as usual.
 *
 * An object's `threads` spreads the page faults over the threads that had any, with a thread's number in `rank_of_most`.
 * Its `ranks` spreads those of each rank's leading thread, which is the one that had most. */
#include "profile/objects.h"

#include <math.h>
#include <stdlib.h>

static struct entry_sums as_sums(struct access_figures figures)
{
	return (struct entry_sums){.exclusive = figures.faults,
	                           .calls = figures.loads,
	                           .bytes = figures.stores,
	                           .inclusive = figures.load_cycles,
	                           .sent = figures.memory_loads,
	                           .received = figures.remote_loads};
}

static struct access_figures figures_of(const struct profile_entry *entry)
{
	const struct entry_sums *sums = &entry->figures.sums;
	return (struct access_figures){sums->exclusive, sums->calls, sums->bytes,
	                               sums->inclusive, sums->sent,  sums->received};
}

static const char *label_of(const struct profile_labels *labels, uint32_t type, int64_t value, const char *otherwise)
{
	const char *label = value ? labels->value(labels->context, type, value) : NULL;
	return label ? label : otherwise;
}

static uint32_t add_to_entry(struct profile *profile, struct entry_figures identity, const char *name,
                             const char *location, struct access_figures figures)
{
	uint32_t index = profile_find_entry(profile, &identity, name, location);
	struct entry_sums sums = as_sums(figures);
	if (index != NO_ITEM)
		profile_add_sums(&profile_entry(profile, index)->figures.sums, &sums);
	return index;
}

/* Returns the object's entry, or NO_ITEM. */
static uint32_t add_accesses(struct profile *profile, const struct access_sums *accesses,
                             const struct profile_labels *labels)
{
	char caller[512];
	snprintf(caller, sizeof caller, "%s", label_of(labels, TYPE_MEMORY_OBJECT_CALLER, accesses->caller, ""));
	struct entry_figures user = IDENTITY(KIND_OBJECT_USER);
	user.parent = add_to_entry(profile, IDENTITY(KIND_OBJECT),
	                           label_of(labels, TYPE_MEMORY_OBJECT, accesses->object, "(unknown)"), caller,
	                           accesses->figures);
	if (user.parent != NO_ITEM && accesses->code)
		add_to_entry(profile, user, label_of(labels, TYPE_ACCESSING_CODE, accesses->code, ""), "",
		             accesses->figures);
	return user.parent;
}

/* An object's page faults in one task. The keys are its entry, and a thread's number or 0 for the leading thread. */
struct thread_faults {
	struct map_key key;
	uint64_t faults;
};

void profile_objects_add(struct profile *profile, uint32_t rank, struct profile_row *const *rows, size_t count,
                         const struct profile_labels *labels)
{
	struct map threads = MAP_WITH(profile->allocator, struct thread_faults, 16 * (size_t)PROFILE_MAX_ENTRIES);
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; rows[i] && j < rows[i]->accesses.sums.count; j++) {
			const struct access_sums *accesses = map_at(&rows[i]->accesses.sums, j);
			uint32_t object = add_accesses(profile, accesses, labels);
			if (object == NO_ITEM || !accesses->figures.faults)
				continue;
			struct thread_faults *own = map_get(&threads, object, i + 1);
			uint64_t faults = own ? own->faults += accesses->figures.faults : 0;
			struct thread_faults *leading = map_get(&threads, object, 0);
			if (leading && leading->faults < faults)
				leading->faults = faults;
			profile->totals.incomplete |= !faults || !leading;
		}
	}
	MAP_EACH (const struct thread_faults, each, &threads) {
		struct entry_figures *object = &profile_entry(profile, (uint32_t)each->key.major)->figures;
		uint32_t thread = (uint32_t)each->key.minor;
		profile_add_spread(
			thread ? &object->threads : &object->ranks,
			&(struct time_spread){1, each->faults, each->faults, each->faults, thread ? thread : rank});
	}
	map_clear(&threads);
}

struct listed_object {
	const struct profile_entry *entry, *first_toucher, *slowest_loader;
};

static int compare_objects(const void *a, const void *b)
{
	const struct profile_entry *first = ((const struct listed_object *)a)->entry,
				   *second = ((const struct listed_object *)b)->entry;
	if (!first || !second)
		return !first - !second;
	struct access_figures one = figures_of(first), other = figures_of(second);
	if (one.load_cycles != other.load_cycles)
		return one.load_cycles > other.load_cycles ? -1 : 1;
	if (one.faults != other.faults)
		return one.faults > other.faults ? -1 : 1;
	int order = strcmp(first->name, second->name);
	return order ? order : strcmp(first->location, second->location);
}

static void consider_user(struct listed_object *object, const struct profile_entry *user)
{
	if (figures_of(user).faults > (object->first_toucher ? figures_of(object->first_toucher).faults : 0))
		object->first_toucher = user;
	if (figures_of(user).load_cycles >
	    (object->slowest_loader ? figures_of(object->slowest_loader).load_cycles : 0))
		object->slowest_loader = user;
}

static double ratio(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : NAN;
}

static void add_row(struct table *table, const struct listed_object *object, uint64_t all_cycles, bool has_accesses)
{
	const struct profile_entry *entry = object->entry;
	const struct time_spread *threads = &entry->figures.threads;
	struct access_figures figures = figures_of(entry);
	char text[1024];
	table_text(table, entry->name);
	table_text(table, *entry->location ? entry->location : NULL);
	table_count_if(table, has_accesses, figures.loads);
	table_count_if(table, has_accesses, figures.stores);
	table_real(table, ratio(figures.load_cycles, all_cycles));
	table_real(table, ratio(figures.load_cycles, figures.loads));
	table_real(table, ratio(figures.memory_loads, figures.loads));
	table_real(table, ratio(figures.remote_loads, figures.loads));
	table_count(table, figures.faults);
	table_count_if(table, figures.faults, threads->count);
	table_count_if(table, figures.faults, threads->rank_of_most);
	table_real(table, ratio(entry->figures.ranks.sum, threads->sum));
	snprintf(text, sizeof text, "%s%s%s", entry->name, *entry->location ? " < " : "", entry->location);
	table_text(table, text);
	table_text(table, object->first_toucher ? object->first_toucher->name : NULL);
	table_text(table, object->slowest_loader ? object->slowest_loader->name : NULL);
}

struct table profile_objects_table(const struct profile *profile, size_t lines, size_t *hidden)
{
	static const struct column columns[] = {
		{"name", NULL, UNIT_NONE},
		{"caller", NULL, UNIT_NONE},
		{"loads", "Loads", UNIT_NONE},
		{"stores", "Stores", UNIT_NONE},
		{"latency_share", "Latency", UNIT_FRACTION},
		{"cycles_per_load", "Cycles a load", UNIT_NONE},
		{"from_memory", "Memory", UNIT_FRACTION},
		{"from_remote", "Remote", UNIT_FRACTION},
		{"page_faults", "Page faults", UNIT_NONE},
		{"threads", "Threads", UNIT_NONE},
		{"leading_thread", "Leading thread", UNIT_NONE},
		{"leading_share", "Its share", UNIT_FRACTION},
		{NULL, "Variable, or where it was allocated", UNIT_NONE},
		{"first_touched_in", "First touched in", UNIT_NONE},
		{"slowest_in", "Slowest in", UNIT_NONE},
	};
	struct table table = TABLE_OF(columns);
	struct listed_object *objects = calloc(profile->entries.count + 1, sizeof *objects);
	size_t count = 0;
	uint64_t all_cycles = 0, accesses = 0;
	table.failed = !objects;
	for (uint32_t i = 0; objects && i < profile->entries.count; i++) {
		const struct profile_entry *entry = profile_entry(profile, i);
		if (entry->figures.kind == KIND_OBJECT) {
			objects[i].entry = entry;
			all_cycles += figures_of(entry).load_cycles;
			accesses += figures_of(entry).loads + figures_of(entry).stores;
			count++;
		} else if (entry->figures.kind == KIND_OBJECT_USER && entry->figures.parent != NO_ITEM) {
			consider_user(&objects[entry->figures.parent], entry);
		}
	}
	if (count)
		qsort(objects, profile->entries.count, sizeof *objects, compare_objects);
	for (size_t i = 0; i < count && i < lines; i++)
		add_row(&table, &objects[i], all_cycles, accesses);
	*hidden = count > lines ? count - lines : 0;
	free(objects);
	return table;
}
