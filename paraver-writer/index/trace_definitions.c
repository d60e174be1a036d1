#include "paraver-writer/index/trace_definitions.h"

#include <stdio.h>
#include <string.h>

#include "events/paraver.h"
#include "spool/chunk.h"
#include "symbols/symbols.h"

/* The labels of a definition's value and of its source line. */
struct definition_labels {
	struct catalog_entry value, line;
	char line_text[2 * SPOOL_TEXT_BYTES];
};

void trace_definitions_open(struct trace_definitions *definitions, struct catalog *catalog)
{
	*definitions = (struct trace_definitions){.catalog = catalog};
	const struct {
		struct spool_definition definition;
		char texts[8];
	} nothing = {0};
	trace_definitions_add(definitions, &nothing.definition, sizeof nothing);
}

uint32_t trace_definitions_add(struct trace_definitions *definitions, const struct spool_definition *definition,
                               size_t bytes)
{
	struct worker *worker = definitions->catalog->worker;
	struct spool_chunk_head copy;
	memcpy(copy.body, definition, bytes);
	memset(copy.body + offsetof(struct spool_definition, id), 0, sizeof definition->id);

	bool has_line = definition->line || !type_line_is_optional(definition->type);
	uint32_t number = dictionary_add(worker, &definitions->descriptions, copy.body, bytes);
	if (number == definitions->all.count)
		*WORKER_ADD(worker, definitions->all) =
			(struct trace_definition){.type = definition->type,
		                                  .line_type = has_line ? type_row(definition->type)->line_type : 0,
		                                  .value = definition->value,
		                                  .exit_value = definition->exit_value,
		                                  .state = (uint8_t)definition->state};
	return number;
}

static void describe(const struct trace_definitions *definitions, size_t number, struct definition_labels *labels)
{
	const struct spool_definition *definition = dictionary_entry(&definitions->descriptions, number);
	const char *label = (const char *)(definition + 1), *file = label + strlen(label) + 1;

	bool is_numbered = value_is_numbered(definition->type, definition->value, label);
	labels->value =
		(struct catalog_entry){definition->type, is_numbered ? CATALOG_NUMBERED_LABEL : CATALOG_VALUE_LABEL,
	                               (uint64_t)definition->value, label};
	labels->line = (struct catalog_entry){definitions->all.items[number].line_type, CATALOG_NUMBERED_LABEL, 0,
	                                      labels->line_text};
	if (!definition->line)
		labels->line = (struct catalog_entry){labels->line.type, CATALOG_VALUE_LABEL, VALUE_UNRESOLVED,
		                                      SYMBOL_UNRESOLVED};
	else
		label_line(labels->line_text, sizeof labels->line_text, file, definition->line);
}

static uint32_t add_function(struct trace_definitions *definitions, struct spool_definition definition,
                             const struct symbol *symbol)
{
	struct {
		struct spool_definition definition;
		char texts[2 * SPOOL_TEXT_BYTES];
	} function;
	function.definition = definition;
	function.definition.address = 0;
	function.definition.line = symbol->line;
	if (!definition.value)
		function.definition.value = symbol->name ? 0 : VALUE_UNRESOLVED;
	int length =
		snprintf(function.texts, sizeof function.texts, "%.*s%c%.*s", SPOOL_TEXT_BYTES / 2,
	                 symbol->name ? symbol->name : SYMBOL_UNRESOLVED, '\0', SPOOL_TEXT_BYTES / 2, symbol->file);

	uint32_t number =
		trace_definitions_add(definitions, &function.definition, sizeof definition + (size_t)length + 1);
	definitions->all.items[number].used = true;
	return number;
}

static void note_problem(struct catalog *catalog, const struct symbols *symbols, const char *path)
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
	catalog_add(catalog, 0, CATALOG_NOTE, 1, text);
}

static void look_up(struct trace_definitions *definitions, struct symbols *symbols, size_t number)
{
	const struct spool_definition *stored = dictionary_entry(&definitions->descriptions, number);
	const char *identity = (const char *)(stored + 1), *path = identity + strlen(identity) + 1;
	struct spool_definition definition = *stored;
	uint32_t stack = type_first_level(definition.type), levels = stack ? definition.type - stack + 1 : 0;
	const struct symbol *symbol = symbols_find_for(symbols, definition.type, path, identity, stored->address);
	const char *directive = label_directive(definition.type, definition.state);
	/* The sites of calls and constructs are recorded unasked, so a Tracecc without libdw says nothing of them. */
	if (symbols->problem && (symbols->reader || !(directive || definition.type == TYPE_CALLER)))
		note_problem(definitions->catalog, symbols, path);
	char label[SPOOL_TEXT_BYTES] = "";
	struct symbol construct = {label, symbol->file, .line = symbol->line};
	if (directive)
		label_construct(label, sizeof label, symbol->name, directive, symbol->line ? symbol->file : path,
		                symbol->line, definition.address);
	bool shows_line =
		definition.line == SPOOL_LINE_AS_LABEL && !type_traits(definition.type).family && symbol->line;
	if (shows_line)
		label_line(label, sizeof label, symbol->file, symbol->line);
	if (directive || definition.value || shows_line)
		symbol = &construct;
	if (stack) {
		definition.type = stack;
		catalog_add(definitions->catalog, stack, CATALOG_LEVELS, levels, NULL);
		catalog_add(definitions->catalog, type_row(stack)->line_type, CATALOG_LEVELS, levels, NULL);
	}
	uint32_t first = (uint32_t)definitions->functions.count, count = 0;
	do {
		uint32_t function = add_function(definitions, definition, symbol);
		*WORKER_ADD(definitions->catalog->worker, definitions->functions) = function;
	} while (++count < levels && (symbol = symbol->caller));

	definitions->all.items[number] = (struct trace_definition){
		.levels = (uint8_t)levels, .function_count = (uint8_t)count, .first_function = first};
}

/* For each address that is used, adds labelled definitions of its functions, which are used in its place. */
static void look_up_addresses(struct trace_definitions *definitions, const char *const *binary_folders)
{
	struct symbols symbols = {.folders = binary_folders};
	for (size_t number = 0, count = definitions->all.count; number < count; number++) {
		const struct spool_definition *definition = dictionary_entry(&definitions->descriptions, number);
		if (definition->address && definition->type && definitions->all.items[number].used)
			look_up(definitions, &symbols, number);
	}
	symbols_close(&symbols);
}

/* A construct that was defined by its address has its value's label from another definition. */
static bool has_label(const struct trace_definition *item, const struct definition_labels *labels)
{
	return *labels->value.text || !item->value || !type_line_is_optional(item->type);
}

void trace_definitions_declare(struct trace_definitions *definitions, const char *const *binary_folders)
{
	look_up_addresses(definitions, binary_folders);
	for (size_t number = 0; number < definitions->all.count; number++) {
		const struct trace_definition *item = &definitions->all.items[number];
		/* A fixed value can also appear in the trace as a plain number, so its label is needed even if
		 * unused. */
		if (!item->type || (!item->used && !item->value))
			continue;
		struct definition_labels labels;
		describe(definitions, number, &labels);
		if (has_label(item, &labels))
			catalog_add(definitions->catalog, labels.value.type, labels.value.kind, labels.value.value,
			            labels.value.text);
		if (item->used)
			catalog_add_type(definitions->catalog, item->type);
		if (item->used && item->line_type) {
			catalog_add(definitions->catalog, labels.line.type, labels.line.kind, labels.line.value,
			            labels.line.text);
			catalog_add_type(definitions->catalog, item->line_type);
		}
	}
}

void trace_definitions_resolve(struct trace_definitions *definitions)
{
	for (size_t number = 0; number < definitions->all.count; number++) {
		struct trace_definition *item = &definitions->all.items[number];
		if (!item->type || !item->used)
			continue;
		struct definition_labels labels;
		describe(definitions, number, &labels);
		if (has_label(item, &labels))
			item->value = catalog_number(definitions->catalog, labels.value);
		item->line_value = catalog_number(definitions->catalog, labels.line);
	}

	/* An address outside a call stack stands for its innermost function. */
	ARRAY_EACH (item, definitions->all)
		if (item->function_count && !item->levels)
			*item = definitions->all.items[definitions->functions.items[item->first_function]];
}
