#include "paraver-writer/index/meanings.h"

#include <stdio.h>
#include <string.h>

#include "events/paraver.h"
#include "paraver-writer/index/code_meanings.h"
#include "spool/chunk.h"

/* A meaning's labels, as facts. */
struct labels {
	struct fact value, line;
	char line_text[2 * SPOOL_TEXT_BYTES];
};

void meanings_open(struct meanings *meanings, struct facts *facts)
{
	*meanings = (struct meanings){.facts = facts};
	const struct {
		struct spool_definition definition;
		char texts[8];
	} nothing = {0};
	meanings_add(meanings, &nothing.definition, sizeof nothing);
}

uint32_t meanings_add(struct meanings *meanings, const struct spool_definition *definition, size_t bytes)
{
	struct worker *worker = meanings->facts->worker;
	struct spool_chunk_head copy;
	memcpy(copy.body, definition, bytes);
	memset(copy.body + offsetof(struct spool_definition, id), 0, sizeof definition->id);

	uint32_t number = dictionary_add(worker, &meanings->descriptions, copy.body, bytes);
	if (number == meanings->all.count)
		*ARRAY_ADD(&worker->allocator, meanings->all) =
			(struct meaning){.type = definition->type,
		                         .line_type = type_row(definition->type)->line_type,
		                         .value = definition->value,
		                         .exit_value = definition->exit_value,
		                         .state = (uint8_t)definition->state};
	return number;
}

static void describe(const struct meanings *meanings, size_t number, struct labels *labels)
{
	const struct spool_definition *definition = dictionary_entry(&meanings->descriptions, number);
	const char *label = (const char *)(definition + 1), *file = label + strlen(label) + 1, *name = basename(file);

	labels->value = (struct fact){definition->type,
	                              value_is_numbered(definition->type, definition->value) ? FACT_NUMBERED_LABEL
	                                                                                     : FACT_VALUE_LABEL,
	                              (uint64_t)definition->value, label};
	labels->line = (struct fact){meanings->all.items[number].line_type, FACT_NUMBERED_LABEL, 0, labels->line_text};
	if (!definition->line)
		labels->line = (struct fact){labels->line.type, FACT_VALUE_LABEL, 1, "Unresolved"};
	else if (name == file)
		snprintf(labels->line_text, sizeof labels->line_text, "%u (%s)", definition->line, file);
	else
		snprintf(labels->line_text, sizeof labels->line_text, "%u (%s) [%u (%s)]", definition->line, name,
		         definition->line, file);
}

void meanings_declare(struct meanings *meanings)
{
	code_meanings_look_up(meanings);
	for (size_t number = 0; number < meanings->all.count; number++) {
		const struct meaning *meaning = &meanings->all.items[number];
		/* A value of its own may also reach the trace without its definition. */
		if (!meaning->type || (!meaning->used && !meaning->value))
			continue;
		struct labels labels;
		describe(meanings, number, &labels);
		facts_add(meanings->facts, labels.value);
		if (meaning->used)
			facts_add(meanings->facts, (struct fact){.type = meaning->type, .kind = FACT_TYPE_OCCURS});
		if (meaning->used && meaning->line_type) {
			facts_add(meanings->facts, labels.line);
			facts_add(meanings->facts, (struct fact){.type = meaning->line_type, .kind = FACT_TYPE_OCCURS});
		}
	}
}

void meanings_resolve(struct meanings *meanings)
{
	for (size_t number = 0; number < meanings->all.count; number++) {
		struct meaning *meaning = &meanings->all.items[number];
		if (!meaning->type || !meaning->used)
			continue;
		struct labels labels;
		describe(meanings, number, &labels);
		meaning->value = facts_number(meanings->facts, labels.value);
		meaning->line_value = facts_number(meanings->facts, labels.line);
	}
	code_meanings_resolve(meanings);
}
