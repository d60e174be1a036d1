#include "profile/profile.h"

#include <inttypes.h>
#include <sys/param.h>

#include "events/label.h"

/* Paths may take only so many of the entries, so that there is room for the functions. */
enum { MAX_ENTRIES = 1 << 18, MAX_ENTRIES_FOR_PATHS = 1 << 16, PACKED_VERSION = 1, TEXT_BLOCK_BYTES = 60 << 10 };

struct profile *profile_new(const struct allocator *allocator)
{
	struct profile empty = {.allocator = allocator,
	                        .entries = MAP_WITH(allocator, struct profile_entry, MAX_ENTRIES)};
	return allocator_copy(allocator, &empty, sizeof empty);
}

void profile_free(struct profile *profile)
{
	if (!profile)
		return;
	for (struct text_block *block; (block = profile->texts); allocator_free(profile->allocator, block))
		profile->texts = block->older;
	map_clear(&profile->entries);
	allocator_free(profile->allocator, profile);
}

static const char *keep_text(struct profile *profile, const char *text)
{
	size_t size = strlen(text) + 1;
	struct text_block *block = profile->texts;
	if (!block || size > block->size - block->used) {
		size_t room = MAX(size, TEXT_BLOCK_BYTES);
		if (!(block = allocator_resize(profile->allocator, NULL, sizeof *block + room)))
			return NULL;
		*block = (struct text_block){profile->texts, room, 0};
		profile->texts = block;
	}
	block->used += size;
	return memcpy(block->bytes + block->used - size, text, size);
}

/* The untraced calls of a throttled function come with its name alone. */
static bool lacks_location(const struct entry_sums *sums, const char *location)
{
	return sums->untraced_calls && !sums->calls && !*location;
}

/* Entries of one name have consecutive minor keys, and `minor` is left at the first free one if none fits. Untraced calls
 * go to the entry with most calls. */
static struct profile_entry *find_namesake(struct profile *profile, uint64_t major, uint64_t *minor,
                                           const struct entry_sums *sums, const char *location)
{
	struct profile_entry *entry, *busiest = NULL;
	for (; (entry = map_find(&profile->entries, major, *minor)); ++*minor) {
		if (lacks_location(sums, location)) {
			busiest = busiest && busiest->figures.sums.calls >= entry->figures.sums.calls ? busiest : entry;
		} else if (lacks_location(&entry->figures.sums, entry->location)) {
			const char *copy = keep_text(profile, location);
			entry->location = copy ? copy : "";
			return entry;
		} else if (strcmp(entry->location, location) == 0) {
			return entry;
		}
	}
	return busiest;
}

/* Finds or adds the entry with the kind, parent and function of `identity`. NO_ITEM if there is no room. */
static uint32_t find_entry(struct profile *profile, const struct entry_figures *identity, const char *name,
                           const char *location)
{
	uint64_t major = (uint64_t)identity->parent << 32 | identity->function;
	uint64_t minor = hash_text(hash_text(hash_word(0, identity->kind), name),
	                           identity->kind == KIND_FUNCTION ? "" : location);
	struct profile_entry *entry = find_namesake(profile, major, &minor, &identity->sums, location);
	if (!entry && identity->kind == KIND_PATH && profile->entries.count >= MAX_ENTRIES_FOR_PATHS) {
		profile->totals.paths_folded = true;
		return NO_ITEM;
	}
	if (!entry) {
		const char *name_copy = keep_text(profile, name), *location_copy = keep_text(profile, location);
		if (!name_copy || !location_copy || !(entry = map_add(&profile->entries, major, minor))) {
			profile->totals.incomplete = true;
			return NO_ITEM;
		}
		*entry = (struct profile_entry){
			entry->key,
			{identity->kind, identity->parent, identity->function, .type = identity->type},
			name_copy,
			location_copy};
	}
	return (uint32_t)(entry - profile_entry(profile, 0));
}

#define IDENTITY(its_kind) ((struct entry_figures){.kind = (its_kind), .parent = NO_ITEM, .function = NO_ITEM})

static void add_sums(struct entry_sums *sum, const struct entry_sums *more)
{
	sum->calls += more->calls;
	sum->untraced_calls += more->untraced_calls;
	sum->inclusive += more->inclusive;
	sum->exclusive += more->exclusive;
	sum->waiting += more->waiting;
	sum->bytes += more->bytes;
	sum->sent += more->sent;
	sum->received += more->received;
}

#define ONE_TIME(time, rank) ((struct time_spread){1, time, time, time, rank})

static void add_spread(struct time_spread *sum, const struct time_spread *more)
{
	if (!more->count)
		return;
	if (!sum->count || more->least < sum->least)
		sum->least = more->least;
	if (!sum->count || more->most > sum->most ||
	    (more->most == sum->most && more->rank_of_most < sum->rank_of_most)) {
		sum->most = more->most;
		sum->rank_of_most = more->rank_of_most;
	}
	sum->count += more->count;
	sum->sum += more->sum;
}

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
	uint32_t index = find_entry(adder->profile, &identity, name, location);
	if (index == NO_ITEM)
		return NO_ITEM;
	add_sums(&profile_entry(adder->profile, index)->figures.sums, &sums);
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
		add_spread(&entry->figures.threads, &ONE_TIME(in_row->time, adder->rank));
		struct entry_time *in_task = map_get(&adder->task_times, in_row->key.major, 0);
		if (in_task)
			in_task->time = MAX(in_task->time, in_row->time);
		adder->profile->totals.incomplete |= !in_task;
	}
	map_clear(&adder->row_times);
}

static uint32_t add_function(struct task_adder *adder, const struct row_function *function)
{
	const struct profile_labels *labels = adder->labels;
	uint32_t type = (uint32_t)function->key.major;
	int64_t value = (int64_t)function->key.minor;
	char number[48];

	struct label_location location = label_location(
		function->line ? labels->value(labels->context, type_row(type)->line_type, function->line) : NULL);
	const char *name =
		type_role(type) == ROLE_CONSTRUCT ? type_row(type)->label : labels->value(labels->context, type, value);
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
		bool known = identity.function != NO_ITEM && (root || identity.parent != NO_ITEM);
		paths[i] = known ? add_to_entry(adder, identity, "", "", sums) : NO_ITEM;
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

static void add_row(struct task_adder *adder, const struct profile_row *row)
{
	struct profile_totals *totals = &adder->profile->totals;
	uint32_t *functions = allocator_resize(row->allocator, NULL,
	                                       (row->functions.count + row->paths.count + 1) * sizeof *functions);
	totals->incomplete |= !functions || row->incomplete;
	if (!functions)
		return;
	for (size_t i = 0; i < row->functions.count; i++)
		functions[i] = add_function(adder, map_at(&row->functions, i));
	add_counters(adder, row, functions);

	totals->duration = MAX(totals->duration, row->now - row->start);
	if (row->device) {
		char rank[32];
		snprintf(rank, sizeof rank, "rank %" PRIu32, adder->rank);
		add_to_entry(adder, IDENTITY(KIND_DEVICE), row->device, rank,
		             (struct entry_sums){.exclusive = row->busy_time});
	} else {
		add_paths(adder, row, functions, functions + row->functions.count);
		add_states(adder, row);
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

void profile_add_task(struct profile *profile, uint32_t rank, struct profile_row *const *rows, size_t count,
                      const struct profile_labels *labels)
{
	struct map empty = MAP_WITH(profile->allocator, struct entry_time, MAX_ENTRIES);
	struct task_adder adder = {profile, labels, rank, empty, empty};
	size_t monitors = 0;
	for (size_t i = 0; i < count; i++) {
		if (rows[i] && rows[i]->is_monitor) {
			add_counters(&adder, rows[i], NULL);
			monitors++;
		} else if (rows[i]) {
			add_row(&adder, rows[i]);
		}
		close_row(&adder);
	}
	MAP_EACH (const struct entry_time, in_task, &adder.task_times)
		add_spread(&profile_entry(profile, (uint32_t)in_task->key.major)->figures.ranks,
		           &ONE_TIME(in_task->time, rank));
	map_clear(&adder.task_times);
	profile->totals.ranks += !monitors || monitors < count;
}

void profile_add_note(struct profile *profile, const char *note)
{
	if (strncmp(note, TRACE_EVENT_COST_NOTE, strlen(TRACE_EVENT_COST_NOTE)) == 0)
		profile->totals.event_cost = strtod(note + strlen(TRACE_EVENT_COST_NOTE), NULL);
	else
		find_entry(profile, &IDENTITY(KIND_NOTE), note, "");
}

/* A packed profile is this header and the entries: for each, its figures, then its name and location as C strings. */
struct packed_header {
	uint64_t version, entries;
	struct profile_totals totals;
};
_Static_assert(
	sizeof(struct packed_header) == 88 && sizeof(struct entry_figures) == 160 && KIND_NOTE == 11,
	"stored snapshots depend on these: add new kinds last, or a new PACKED_VERSION and a reader for the old");

void *profile_pack(const struct profile *profile, size_t margin, size_t *size)
{
	struct packed_header header = {PACKED_VERSION, profile->entries.count, profile->totals};
	*size = margin + sizeof header;
	MAP_EACH (const struct profile_entry, entry, &profile->entries)
		*size += sizeof entry->figures + strlen(entry->name) + strlen(entry->location) + 2;
	char *packed = allocator_resize(profile->allocator, NULL, *size);
	if (!packed)
		return NULL;

	char *next = mempcpy(packed + margin, &header, sizeof header);
	MAP_EACH (const struct profile_entry, entry, &profile->entries) {
		next = mempcpy(next, &entry->figures, sizeof entry->figures);
		next = stpcpy(next, entry->name) + 1;
		next = stpcpy(next, entry->location) + 1;
	}
	return packed;
}

static void add_totals(struct profile_totals *sum, const struct profile_totals *more)
{
	sum->ranks += more->ranks;
	sum->threads += more->threads;
	sum->duration = MAX(sum->duration, more->duration);
	sum->events += more->events;
	sum->untraced_calls += more->untraced_calls;
	sum->flush_time += more->flush_time;
	sum->worst_events = MAX(sum->worst_events, more->worst_events);
	sum->event_cost = MAX(sum->event_cost, more->event_cost);
	sum->incomplete |= more->incomplete;
	sum->paths_folded |= more->paths_folded;
}

/* Turns the index of an earlier packed entry into an index in the profile. False if the profile lacks that entry. */
static bool translate(uint32_t *reference, const uint32_t *entries, size_t known)
{
	return *reference == NO_ITEM || (*reference < known && (*reference = entries[*reference]) != NO_ITEM);
}

static const char *skip_text(const char *text, const char *end)
{
	const char *zero = text ? memchr(text, '\0', (size_t)(end - text)) : NULL;
	return zero ? zero + 1 : NULL;
}

/* Adds the packed entry at `next`, which is number `index` in the pack. Returns the next one, or NULL. */
static const char *combine_entry(struct profile *profile, const char *next, const char *end, uint32_t *entries,
                                 size_t index)
{
	struct entry_figures figures;
	if ((size_t)(end - next) < sizeof figures)
		return NULL;
	memcpy(&figures, next, sizeof figures);
	const char *name = next + sizeof figures, *location = skip_text(name, end),
		   *following = skip_text(location, end);
	if (!following || figures.kind >= KIND_COUNT || (figures.kind == KIND_PATH) == (figures.function == NO_ITEM))
		return NULL;

	bool known = translate(&figures.parent, entries, index) && translate(&figures.function, entries, index);
	entries[index] = known ? find_entry(profile, &figures, name, location) : NO_ITEM;
	if (entries[index] != NO_ITEM) {
		struct entry_figures *sum = &profile_entry(profile, entries[index])->figures;
		add_sums(&sum->sums, &figures.sums);
		add_spread(&sum->threads, &figures.threads);
		add_spread(&sum->ranks, &figures.ranks);
	}
	return following;
}

bool profile_combine(struct profile *profile, const void *packed, size_t size)
{
	struct packed_header header = {0};
	if (size >= sizeof header)
		memcpy(&header, packed, sizeof header);
	uint32_t *entries = header.version == PACKED_VERSION && header.entries <= MAX_ENTRIES
	                            ? calloc(header.entries + 1, sizeof *entries)
	                            : NULL;
	if (!entries) {
		profile->totals.incomplete = true;
		return false;
	}

	const char *next = (const char *)packed + sizeof header, *end = (const char *)packed + size;
	for (size_t i = 0; next && i < header.entries; i++)
		next = combine_entry(profile, next, end, entries, i);
	free(entries);
	add_totals(&profile->totals, &header.totals);
	profile->totals.incomplete |= next != end;
	return next == end;
}
