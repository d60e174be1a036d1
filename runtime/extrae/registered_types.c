#include "runtime/extrae/registered_types.h"

#include "base/hash.h"
#include "runtime/api/include/tracecc.h"
#include "runtime/api/shown_type.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/extrae/include/extrae.h"

_Atomic bool types_are_registered;

/* A lock-free hash table by type, at most half full. Entries are never removed. */
static struct type_entry {
	_Atomic uint32_t type;
	_Atomic bool is_stacked;
	_Atomic uint64_t location; /* its function's type in bits 32-63, and its line's in bits 0-31; or 0 */
} entries[2 * MOST_STACKED_TYPES];
static _Atomic unsigned entry_count;

/* The type's entry, or the empty one where it belongs. */
static struct type_entry *find_entry(uint32_t type)
{
	for (uint64_t hash = hash_word(0, type);; hash++) {
		struct type_entry *entry = &entries[hash % (sizeof entries / sizeof *entries)];
		uint32_t found = entry->type;
		if (!found || found == type)
			return entry;
	}
}

/* NULL if the table is full. */
static struct type_entry *add_entry(uint32_t type)
{
	struct type_entry *entry;
	while ((entry = find_entry(type))->type != type) {
		if (entry_count >= MOST_STACKED_TYPES) {
			say_once("registered",
			         "only %d event types can be stacked or be code locations; the others are plain.",
			         MOST_STACKED_TYPES);
			return NULL;
		}
		entry_count += atomic_compare_exchange_strong(&entry->type, &(uint32_t){0}, type);
	}
	types_are_registered = true;
	return type ? entry : NULL;
}

struct registered_type registered_type_of(uint32_t type)
{
	const struct type_entry *entry = find_entry(type);
	uint64_t location = entry->location;
	if (entry->type != type)
		return (struct registered_type){type, 0, false};
	if (!location)
		return (struct registered_type){type, 0, entry->is_stacked};
	return (struct registered_type){(uint32_t)(location >> 32), (uint32_t)location, entry->is_stacked};
}

static void stack_type(uint32_t type)
{
	struct type_entry *entry = add_entry(type);
	struct thread *thread =
		entry && !atomic_exchange(&entry->is_stacked, true) ? thread_acquire_for(RECORD_USER) : NULL;
	if (!thread)
		return;
	definition_note(PARAVER_STACKED_NOTE "%u", api_shown_type(type));
	thread_release(thread);
}

/* An event of either type of a code location gives both, so both are stacked if one is. */
void Extrae_register_stacked_type(extrae_type_t type)
{
	struct registered_type registered = registered_type_of(type);
	stack_type(registered.type);
	if (registered.line_type)
		stack_type(registered.line_type);
}

void Extrae_register_codelocation_type(extrae_type_t function_type, extrae_type_t line_type, const char *function_label,
                                       const char *line_label)
{
	tracecc_label_type(function_type, function_label);
	tracecc_label_type(line_type, line_label);
	struct type_entry *function = add_entry(function_type), *line = add_entry(line_type);
	if (!function || !line)
		return;
	function->location = line->location = (uint64_t)function_type << 32 | line_type;
	if (function->is_stacked || line->is_stacked)
		Extrae_register_stacked_type(line_type);
}
