#include "runtime/extrae/locations.h"

#include "base/hash.h"
#include "events/label.h"
#include "runtime/common/name.h"
#include "runtime/core/code/code.h"
#include "runtime/core/record/id_cache.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/extrae/include/extrae.h"
#include "runtime/extrae/registry.h"

enum { MOST_FUNCTIONS = 1 << 14, CACHED_VALUES = 1 << 12 };

/* From an address to its definition. */
static struct registry functions = REGISTRY_OF_AT_MOST(MOST_FUNCTIONS);

void Extrae_register_function_address(void *address, const char *name, const char *file, unsigned line)
{
	struct thread *thread = address && name ? thread_acquire_for(RECORD_USER) : NULL;
	if (!thread)
		return;
	struct definition function = {.type = TYPE_USER_FUNCTION, .label = name, .file = file, .line = file ? line : 0};
	if (!registry_set(&functions, (uintptr_t)address, definition_id(&function)))
		say_once("locations", "Extrae_register_function_address names only %d functions.", MOST_FUNCTIONS);
	thread_release(thread);
}

uint32_t locations_function(uintptr_t address)
{
	uint32_t id = (uint32_t)registry_get(&functions, address);
	return id ? id : code_id(TYPE_USER_FUNCTION, (const void *)address);
}

/* The merge looks an address up, and numbers the labels, so all processes agree on the values. */
static __attribute__((noinline)) uint32_t define_value(uint32_t function, uint32_t type, bool is_line)
{
	struct definition value = *definition_of(function);
	char line[NAME_BYTES];
	if (is_line && value.line) {
		label_line(line, sizeof line, value.file, value.line);
		value.label = line;
	}
	value.type = type;
	value.line = is_line && value.address ? SPOOL_LINE_AS_LABEL : 0;
	/* Extrae gives the line of the first instruction. At a function's very start, the merge gives the declaration's. */
	value.address += is_line && value.address;
	return definition_id(&value);
}

static uint32_t value_id(uint32_t function, uint32_t type, bool is_line)
{
	static id_cache_entry cache[CACHED_VALUES];
	uint64_t key = hash_word(hash_word(is_line, function), type);
	id_cache_entry *entry = &cache[key % CACHED_VALUES];
	uint32_t id;
	return id_cache_find(entry, key, &id) && id ? id
	                                            : id_cache_store(entry, key, define_value(function, type, is_line));
}

uint32_t locations_name(uint32_t function, uint32_t type)
{
	return value_id(function, type, false);
}

uint32_t locations_line(uint32_t function, uint32_t type)
{
	return value_id(function, type, true);
}
