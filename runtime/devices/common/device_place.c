#include "runtime/devices/common/device_place.h"

#include <stdlib.h>

#include "base/system/file.h"

struct place_search {
	uint64_t wanted;
	uint32_t before;
	bool is_found;
};

/* UINT64_MAX for a name that is no address. */
static uint64_t parse_address(const char *name)
{
	uint64_t address = 0;
	for (const char *separator = "::.";; separator++) {
		char *end;
		address = address << 8 | strtoull(name, &end, 16);
		if (end == name || *end != *separator)
			return UINT64_MAX;
		if (!*end)
			return address;
		name = end + 1;
	}
}

static bool compare(const char *name, void *context)
{
	struct place_search *search = context;
	uint64_t address = parse_address(name);
	search->before += address < search->wanted;
	search->is_found |= address == search->wanted && address != UINT64_MAX;
	return true;
}

uint32_t device_place(const char *folder, const char *address)
{
	struct place_search search = {.wanted = parse_address(address)};
	file_list(folder, compare, &search);
	return search.is_found ? search.before + 1 : 0;
}
