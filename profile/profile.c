#include "profile/profile.h"

#include <sys/param.h>

/* Paths may take only so many of the entries, so that there is room for the functions. */
enum { MAX_ENTRIES_FOR_PATHS = 1 << 16, PACKED_VERSION = 1, TEXT_BLOCK_BYTES = 60 << 10 };

struct profile *profile_new(const struct allocator *allocator)
{
	struct profile empty = {.allocator = allocator,
	                        .entries = MAP_WITH(allocator, struct profile_entry, PROFILE_MAX_ENTRIES)};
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

/* In the traces of release 0.1.0, untraced calls come with the function's name alone. */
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

uint32_t profile_find_entry(struct profile *profile, const struct entry_figures *identity, const char *name,
                            const char *location)
{
	uint64_t major = (uint64_t)identity->parent << 32 | identity->function;
	uint64_t minor = hash_text(hash_text(hash_word(0, identity->kind), name),
	                           identity->kind == KIND_FUNCTION ? "" : location);
	struct profile_entry *entry = find_namesake(profile, major, &minor, &identity->sums, location);
	if (!entry && kind_is_path(identity->kind) && profile->entries.count >= MAX_ENTRIES_FOR_PATHS) {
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

void profile_add_sums(struct entry_sums *sum, const struct entry_sums *more)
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

void profile_add_spread(struct time_spread *sum, const struct time_spread *more)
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

void profile_add_note(struct profile *profile, const char *note)
{
	if (strncmp(note, TRACE_EVENT_COST_NOTE, strlen(TRACE_EVENT_COST_NOTE)) == 0)
		profile->totals.event_cost = strtod(note + strlen(TRACE_EVENT_COST_NOTE), NULL);
	else
		profile_find_entry(profile, &IDENTITY(KIND_NOTE), note, "");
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
	if (!following || figures.kind >= KIND_COUNT ||
	    (kind_is_path(figures.kind) || figures.kind == KIND_CALL_SITE) == (figures.function == NO_ITEM))
		return NULL;

	bool known = translate(&figures.parent, entries, index) && translate(&figures.function, entries, index);
	entries[index] = known ? profile_find_entry(profile, &figures, name, location) : NO_ITEM;
	if (entries[index] != NO_ITEM) {
		struct entry_figures *sum = &profile_entry(profile, entries[index])->figures;
		profile_add_sums(&sum->sums, &figures.sums);
		profile_add_spread(&sum->threads, &figures.threads);
		profile_add_spread(&sum->ranks, &figures.ranks);
	}
	return following;
}

bool profile_combine(struct profile *profile, const void *packed, size_t size)
{
	struct packed_header header = {0};
	if (size >= sizeof header)
		memcpy(&header, packed, sizeof header);
	uint32_t *entries = header.version == PACKED_VERSION && header.entries <= PROFILE_MAX_ENTRIES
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
