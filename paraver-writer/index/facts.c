#include "paraver-writer/index/facts.h"

#include <endian.h>
#include <string.h>

#include "spool/format.h"

/* Paraver's configurations give 0, 1 and 2 of a code type fixed meanings. */
enum { FIRST_LABEL_NUMBER = 3 };

struct stored_fact {
	uint32_t type, kind;
	uint64_t value;
	char text[2 * SPOOL_TEXT_BYTES];
};

static size_t store(struct stored_fact *stored, struct fact fact)
{
	stored->type = htobe32(fact.type);
	stored->kind = htobe32(fact.kind);
	stored->value = htobe64(fact.value);

	size_t length = 0;
	for (const char *c = fact.text; c && *c && length < sizeof stored->text; c++)
		if (length || (unsigned char)*c > ' ')
			stored->text[length++] = (char)((unsigned char)*c < ' ' ? ' ' : *c);
	while (length && stored->text[length - 1] == ' ')
		length--;
	return offsetof(struct stored_fact, text) + length;
}

void facts_add(struct facts *facts, struct fact fact)
{
	struct stored_fact stored;
	size_t size = store(&stored, fact);
	dictionary_add(facts->worker, &facts->dictionary, &stored, size);
}

struct fact facts_at(const struct facts *facts, size_t index)
{
	const struct stored_fact *stored = dictionary_entry(&facts->dictionary, index);
	return (struct fact){be32toh(stored->type), be32toh(stored->kind), be64toh(stored->value), stored->text};
}

void facts_unite(struct facts *facts)
{
	dictionary_unite(facts->worker, &facts->dictionary);
	facts->numbers = worker_allocate(facts->worker, facts_count(facts), sizeof *facts->numbers);

	int64_t hosts = 0, communicators = 0, next_label = FIRST_LABEL_NUMBER;
	for (size_t i = 0; i < facts_count(facts); i++) {
		struct fact fact = facts_at(facts, i);
		if (i && fact.type != facts_at(facts, i - 1).type)
			next_label = FIRST_LABEL_NUMBER;
		if (fact.kind == FACT_HOST)
			facts->numbers[i] = hosts++;
		else if (fact.kind == FACT_COMMUNICATOR)
			facts->numbers[i] = ++communicators;
		else if (fact.kind == FACT_NUMBERED_LABEL)
			facts->numbers[i] = next_label++;
		else if (fact.kind == FACT_VALUE_LABEL)
			facts->numbers[i] = (int64_t)fact.value;
		if (fact.kind == FACT_VALUE_LABEL && fact.value < INT32_MAX / 2 && (int64_t)fact.value >= next_label)
			next_label = (int64_t)fact.value + 1;
	}
}

int64_t facts_number(const struct facts *facts, struct fact fact)
{
	struct stored_fact stored;
	size_t size = store(&stored, fact);
	uint32_t index = dictionary_find(&facts->dictionary, &stored, size);
	return index == DICTIONARY_ABSENT ? 0 : facts->numbers[index];
}
