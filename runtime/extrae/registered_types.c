#include "runtime/extrae/registered_types.h"

#include "runtime/api/include/tracecc.h"
#include "runtime/api/shown_type.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"
#include "runtime/extrae/include/extrae.h"
#include "runtime/extrae/registry.h"

_Atomic bool types_are_registered;

/* By type. A location has its function's type in bits 32-63, and its line's in bits 0-31. */
static struct registry stacked = REGISTRY_OF_AT_MOST(MOST_STACKED_TYPES),
		       locations = REGISTRY_OF_AT_MOST(MOST_STACKED_TYPES);

static bool add_type(struct registry *registry, uint32_t type, uint64_t value)
{
	types_are_registered = true;
	bool is_added = registry_set(registry, type, value);
	if (!is_added)
		say_once("registered",
		         "event type %u stays plain: at most %d are stacked, or code locations, and 0 never is.", type,
		         MOST_STACKED_TYPES);
	return is_added;
}

struct registered_type registered_type_of(uint32_t type)
{
	uint64_t location = registry_get(&locations, type);
	return (struct registered_type){location ? (uint32_t)(location >> 32) : type, (uint32_t)location,
	                                registry_get(&stacked, type)};
}

static void stack_type(uint32_t type)
{
	bool is_new = !registry_get(&stacked, type) && add_type(&stacked, type, true);
	struct thread *thread = is_new ? thread_acquire_for(RECORD_USER) : NULL;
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
	uint64_t location = (uint64_t)function_type << 32 | line_type;
	if (add_type(&locations, function_type, location) && add_type(&locations, line_type, location) &&
	    (registry_get(&stacked, function_type) || registry_get(&stacked, line_type)))
		Extrae_register_stacked_type(line_type);
}
