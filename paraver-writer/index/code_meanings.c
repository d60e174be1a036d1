#include "paraver-writer/index/code_meanings.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "events/types.h"
#include "symbols/symbols.h"

enum { VALUE_UNRESOLVED = 1 };

/* The first type of the call stack that `type` is a level of, or 0. */
static uint32_t stack_of(uint32_t type)
{
	return type - TYPE_CALLER < MOST_CALLERS ? TYPE_CALLER : type - TYPE_SAMPLE <= MOST_CALLERS ? TYPE_SAMPLE : 0;
}

static uint32_t add_function(struct meanings *meanings, struct spool_definition definition, const struct symbol *symbol)
{
	struct {
		struct spool_definition definition;
		char texts[2 * SPOOL_TEXT_BYTES];
	} function;
	function.definition = definition;
	function.definition.address = 0;
	function.definition.line = symbol->line;
	function.definition.value = symbol->name ? 0 : VALUE_UNRESOLVED;
	int length =
		snprintf(function.texts, sizeof function.texts, "%.*s%c%.*s", SPOOL_TEXT_BYTES / 2,
	                 symbol->name ? symbol->name : SYMBOL_UNRESOLVED, '\0', SPOOL_TEXT_BYTES / 2, symbol->file);

	uint32_t number = meanings_add(meanings, &function.definition, sizeof definition + (size_t)length + 1);
	meanings->all.items[number].used = true;
	return number;
}

static void note_problem(struct facts *facts, const struct symbols *symbols, const char *path)
{
	char text[2 * SPOOL_TEXT_BYTES];
	if (symbols->reader)
		snprintf(text, sizeof text, "the functions of %s are shown as " SYMBOL_UNRESOLVED ": %s", path,
		         symbols->problem);
	else
		snprintf(text, sizeof text,
		         "functions are shown as " SYMBOL_UNRESOLVED
		         ": %s; for their names, run with TRACECC_MERGE=0 and "
		         "use traceprv merge of a Tracecc that was built with libdw",
		         symbols->problem);
	facts_add(facts, (struct fact){.kind = FACT_NOTE, .value = 1, .text = text});
}

static void look_up(struct meanings *meanings, struct symbols *symbols, size_t number)
{
	const struct spool_definition *stored = dictionary_entry(&meanings->descriptions, number);
	const char *identity = (const char *)(stored + 1), *path = identity + strlen(identity) + 1;
	const struct symbol *symbol = symbols_find(symbols, path, identity, stored->address);
	if (symbols->problem)
		note_problem(meanings->facts, symbols, path);

	struct spool_definition definition = *stored;
	uint32_t stack = stack_of(definition.type), levels = stack ? definition.type - stack + 1 : 0;
	char name[NAME_MAX + sizeof SYMBOL_UNRESOLVED + 3];
	struct symbol stand_in = {.name = name, .file = ""};
	/* Most libraries are stripped, and which of them it is says much. */
	if ((stack || definition.type == TYPE_PTHREAD_FUNCTION) && !symbol->name && *path && !symbols->problem) {
		snprintf(name, sizeof name, SYMBOL_UNRESOLVED " (%s)", basename(path));
		symbol = &stand_in;
	}
	if (stack) {
		definition.type = stack;
		facts_add(meanings->facts, (struct fact){stack, FACT_LEVELS, levels, NULL});
		facts_add(meanings->facts, (struct fact){type_row(stack)->line_type, FACT_LEVELS, levels, NULL});
	}
	uint32_t first = (uint32_t)meanings->functions.count, count = 0;
	do {
		uint32_t function = add_function(meanings, definition, symbol);
		*ARRAY_ADD(&meanings->facts->worker->allocator, meanings->functions) = function;
	} while (++count < levels && (symbol = symbol->caller));

	meanings->all.items[number] =
		(struct meaning){.levels = (uint8_t)levels, .function_count = (uint8_t)count, .first_function = first};
}

void code_meanings_look_up(struct meanings *meanings)
{
	struct symbols symbols = {0};
	for (size_t number = 0, count = meanings->all.count; number < count; number++) {
		const struct spool_definition *definition = dictionary_entry(&meanings->descriptions, number);
		if (definition->address && definition->type && meanings->all.items[number].used)
			look_up(meanings, &symbols, number);
	}
	symbols_close(&symbols);
}

void code_meanings_resolve(struct meanings *meanings)
{
	struct meaning *all = meanings->all.items;
	for (struct meaning *meaning = all; meaning < all + meanings->all.count; meaning++)
		if (meaning->function_count && !meaning->levels)
			*meaning = all[meanings->functions.items[meaning->first_function]];
}
