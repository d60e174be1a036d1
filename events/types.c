#include "events/types.h"

#include <stddef.h>

#define TRAITS(family, nesting, role)                           \
	{                                                       \
		FAMILY_##family, NESTING_##nesting, ROLE_##role \
	}

static const struct type_row rows[] = {
#define EVENT_TYPE(name, number, label, zero, line, ...) {number, 1, TRAITS(__VA_ARGS__), line, label, zero},
#define EXTRAE_TYPES(first, count, ...) {first, count, TRAITS(__VA_ARGS__), 0, NULL, NULL},
#define TYPE_RANGE(name, ...) EXTRAE_TYPES(__VA_ARGS__)
#include "events/types.def"
	{0}};

enum {
#define EVENT_TYPE(name, ...) INDEX_##name,
#include "events/types.def"
	FIRST_RANGE
};

static uint32_t stacked_types[MOST_STACKED_TYPES];
static size_t stacked_count;

static const struct type_row *row_of_programs_type(uint32_t type)
{
	static const struct type_row plain = {0}, stacked = {.traits = TRAITS(NONE, NESTED, NONE)};
	for (size_t i = 0; i < stacked_count; i++)
		if (stacked_types[i] == type)
			return &stacked;
	return &plain;
}

/* The switch keeps a miss in the cache cheap, so that two frequent types may share an entry. */
const struct type_row *type_row(uint32_t type)
{
	const struct type_row *row = &rows[FIRST_RANGE];
	switch (type) {
#define EVENT_TYPE(name, number, ...) \
	case number:                  \
		return &rows[INDEX_##name];
#include "events/types.def"
	default:
		while (row->count && type - row->first >= row->count)
			row++;
		return row->count ? row : row_of_programs_type(type);
	}
}

void type_declare_stacked(uint32_t type)
{
	if (type_nests(type) || stacked_count == MOST_STACKED_TYPES)
		return;
	stacked_types[stacked_count++] = type;
	type_cache_fill(type_cache_entry(type), type);
}

_Atomic uint64_t type_cache[1 << TYPE_CACHE_BITS];

uint64_t type_cache_fill(_Atomic uint64_t *entry, uint32_t type)
{
	struct type_traits traits = type_row(type)->traits;
	uint64_t bits =
		type | (uint64_t)traits.family << 32 | (uint64_t)traits.nesting << 40 | (uint64_t)traits.role << 56;
	atomic_store_explicit(entry, bits, memory_order_relaxed);
	return bits;
}
