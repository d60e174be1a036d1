#include "runtime/extrae/locations.h"

#include <stdio.h>

#include "base/hash.h"
#include "runtime/api/include/tracecc.h"
#include "runtime/common/name.h"
#include "runtime/core/code/code.h"
#include "runtime/core/record/thread.h"
#include "runtime/core/run/say.h"

enum { MOST_PAIRS = 64, MOST_FUNCTIONS = 1 << 14, MOST_ON_A_LINE = 64 };

_Atomic bool locations_are_used;

/* Each pair has the function's type in bits 32-63, and the line's type in bits 0-31. */
static _Atomic uint64_t pairs[MOST_PAIRS];

/* A lock-free hash table by address. Entries are never removed. */
static struct located_function {
	_Atomic uintptr_t address;
	_Atomic uint32_t id;             /* a definition with its name, and its file and line if it was registered */
	_Atomic uint64_t labelled_pairs; /* bit N: its labels are written for pair N */
} functions[MOST_FUNCTIONS];

/* NULL if the table is full. */
static struct located_function *find_function(uintptr_t address)
{
	uint64_t hash = hash_word(0, address);
	for (size_t tries = 0; tries < MOST_FUNCTIONS; tries++) {
		struct located_function *function = &functions[(hash + tries) % MOST_FUNCTIONS];
		uintptr_t found = 0;
		if (atomic_compare_exchange_strong(&function->address, &found, address) || found == address)
			return function;
	}
	say_once("locations", "only %d functions of Extrae's code locations have names; the others are addresses.",
	         MOST_FUNCTIONS);
	return NULL;
}

void Extrae_register_codelocation_type(extrae_type_t function_type, extrae_type_t line_type, const char *function_label,
                                       const char *line_label)
{
	tracecc_label_type(function_type, function_label);
	tracecc_label_type(line_type, line_label);
	locations_are_used = true;
	uint64_t pair = (uint64_t)function_type << 32 | line_type;
	for (size_t i = 0; i < MOST_PAIRS; i++) {
		uint64_t found = 0;
		if (atomic_compare_exchange_strong(&pairs[i], &found, pair) || found == pair)
			return;
	}
	say_once("locations", "only %d of Extrae's code locations have names; the others are addresses.", MOST_PAIRS);
}

void Extrae_register_function_address(void *address, const char *name, const char *file, unsigned line)
{
	struct located_function *function = address && name ? find_function((uintptr_t)address) : NULL;
	struct thread *thread = function ? thread_acquire_for(RECORD_USER) : NULL;
	if (!thread)
		return;
	function->id = definition_id(
		&(struct definition){.type = TYPE_USER_FUNCTION, .label = name, .file = file, .line = line});
	function->labelled_pairs = 0;
	thread_release(thread);
}

/* The values are hashes of their labels, so that all ranks agree on them. */
static void name_function(struct located_function *function, size_t pair, const uint32_t types[2], int64_t values[2])
{
	struct thread *thread = thread_acquire_for(RECORD_USER);
	if (!thread)
		return;
	uint32_t id = function->id ? function->id : code_id(TYPE_USER_FUNCTION, (const void *)function->address);
	const struct definition *definition = definition_of(id);
	const char *name = code_name(id), *file = definition->line && definition->file ? definition->file : NULL;
	thread_release(thread);

	values[0] = 1 + (int64_t)(hash_text(0, name) % INT32_MAX);
	values[1] = file ? 1 + (int64_t)(hash_text(definition->line, file) % INT32_MAX) : values[0];
	if (atomic_fetch_or(&function->labelled_pairs, UINT64_C(1) << pair) >> pair & 1)
		return;
	char line[NAME_BYTES];
	snprintf(line, sizeof line, "%u (%s)", definition->line, file ? file : "");
	tracecc_label_value(types[0], values[0], name);
	tracecc_label_value(types[1], values[1], file ? line : name);
}

/* Writes one event or two, and returns how many. */
static size_t translate(extrae_type_t type, extrae_value_t value, uint32_t types[2], int64_t values[2])
{
	values[0] = values[1] = (int64_t)value;
	for (size_t i = 0; i < MOST_PAIRS && pairs[i]; i++) {
		types[0] = (uint32_t)(pairs[i] >> 32);
		types[1] = (uint32_t)pairs[i];
		if (type != types[0] && type != types[1])
			continue;
		struct located_function *function = value ? find_function(value) : NULL;
		if (function)
			name_function(function, i, types, values);
		return 2;
	}
	types[0] = type;
	return 1;
}

void locations_record(unsigned count, const extrae_type_t *types, const extrae_value_t *values)
{
	uint32_t shown_types[MOST_ON_A_LINE + 1];
	int64_t shown_values[MOST_ON_A_LINE + 1];
	size_t shown = 0;
	for (unsigned i = 0; i < count; i++) {
		shown += translate(types[i], values[i], shown_types + shown, shown_values + shown);
		if (shown >= MOST_ON_A_LINE || i + 1 == count) {
			tracecc_events(shown, shown_types, shown_values);
			shown = 0;
		}
	}
}
