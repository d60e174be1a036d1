#include "paraver-writer/index/catalog.h"

#include <endian.h>
#include <string.h>

#include "spool/format.h"

/* Paraver's configurations reserve the values 0, 1 and 2 of the types that name code. */
enum { FIRST_LABEL_NUMBER = 3 };

struct stored_entry {
	uint32_t type, kind;
	uint64_t value;
	char text[2 * SPOOL_TEXT_BYTES];
};

static size_t store(struct stored_entry *stored, struct catalog_entry entry)
{
	stored->type = htobe32(entry.type);
	stored->kind = htobe32(entry.kind);
	stored->value = htobe64(entry.value);

	size_t length = 0;
	for (const char *c = entry.text; c && *c && length < sizeof stored->text; c++)
		if (length || (unsigned char)*c > ' ')
			stored->text[length++] = (char)((unsigned char)*c < ' ' ? ' ' : *c);
	while (length && stored->text[length - 1] == ' ')
		length--;
	return offsetof(struct stored_entry, text) + length;
}

void catalog_add(struct catalog *catalog, uint32_t type, enum catalog_kind kind, uint64_t value, const char *text)
{
	struct stored_entry stored;
	size_t size = store(&stored, (struct catalog_entry){type, kind, value, text});
	dictionary_add(catalog->worker, &catalog->dictionary, &stored, size);
}

struct catalog_entry catalog_at(const struct catalog *catalog, size_t index)
{
	if (index >= catalog_count(catalog))
		return (struct catalog_entry){0};
	const struct stored_entry *stored = dictionary_entry(&catalog->dictionary, index);
	return (struct catalog_entry){be32toh(stored->type), be32toh(stored->kind), be64toh(stored->value),
	                              stored->text};
}

void catalog_unite(struct catalog *catalog)
{
	dictionary_unite(catalog->worker, &catalog->dictionary);
	catalog->numbers = worker_allocate(catalog->worker, catalog_count(catalog), sizeof *catalog->numbers);

	int64_t hosts = 0, next_label = FIRST_LABEL_NUMBER;
	for (size_t i = 0; i < catalog_count(catalog); i++) {
		struct catalog_entry entry = catalog_at(catalog, i);
		if (i && entry.type != catalog_at(catalog, i - 1).type)
			next_label = FIRST_LABEL_NUMBER;
		if (entry.kind == CATALOG_HOST)
			catalog->numbers[i] = hosts++;
		else if (entry.kind == CATALOG_COMMUNICATOR)
			catalog->numbers[i] = ++catalog->communicators;
		else if (entry.kind == CATALOG_NUMBERED_LABEL)
			catalog->numbers[i] = next_label++;
		else if (entry.kind == CATALOG_VALUE_LABEL)
			catalog->numbers[i] = (int64_t)entry.value;
		if (entry.kind == CATALOG_VALUE_LABEL && entry.value < INT32_MAX / 2 &&
		    (int64_t)entry.value >= next_label)
			next_label = (int64_t)entry.value + 1;
	}
}

int64_t catalog_number(const struct catalog *catalog, struct catalog_entry entry)
{
	struct stored_entry stored;
	size_t size = store(&stored, entry);
	uint32_t index = dictionary_find(&catalog->dictionary, &stored, size);
	return index == DICTIONARY_ABSENT ? 0 : catalog->numbers[index];
}
