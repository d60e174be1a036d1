#include "analyzer/read/labels.h"

#include <string.h>

#include "tools-common/tool.h"

struct pcf_labels {
	GStringChunk *texts;
	GHashTable *states, *types;
	GHashTable
		*values; /* by type: a GSList with the table of each block that declares the type, the last one first */
	GPtrArray *value_tables; /* one for each EVENT_TYPE block, shared by its types */
};

enum pcf_section { SECTION_OTHER, SECTION_STATES, SECTION_TYPES, SECTION_VALUES };

void labels_free(struct pcf_labels *labels)
{
	g_string_chunk_free(labels->texts);
	g_hash_table_unref(labels->states);
	g_hash_table_unref(labels->types);
	g_hash_table_unref(labels->values);
	g_ptr_array_unref(labels->value_tables);
	g_free(labels);
}

/* Takes a number and the blanks after it. Returns the rest of the line, or NULL if there is no number or no rest. */
static char *take_number(char *text, gssize *number)
{
	char *end;
	*number = g_ascii_strtoll(text, &end, 10);
	return end > text && (*end == ' ' || *end == '\t') ? end + strspn(end, " \t") : NULL;
}

static void declare_type(struct pcf_labels *labels, char *text, GHashTable *values)
{
	gssize number;
	const char *label = take_number(text, &number);
	if (!label || number < 0 || number > UINT32_MAX)
		return;
	GSList *blocks = g_hash_table_lookup(labels->values, (void *)number);
	g_hash_table_steal(labels->values, (void *)number);
	g_hash_table_insert(labels->values, (void *)number, g_slist_prepend(blocks, values));
	g_hash_table_insert(labels->types, (void *)number, g_string_chunk_insert(labels->texts, label));
}

static enum pcf_section find_section(const char *line, enum pcf_section current)
{
	if (strcmp(line, "VALUES") == 0)
		return current == SECTION_TYPES || current == SECTION_VALUES ? SECTION_VALUES : SECTION_OTHER;
	if (strcmp(line, "EVENT_TYPE") == 0)
		return SECTION_TYPES;
	if (strcmp(line, "STATES") == 0)
		return SECTION_STATES;
	bool other = g_str_has_prefix(line, "STATES_") || g_str_has_prefix(line, "DEFAULT_") ||
	             g_str_has_prefix(line, "GRADIENT_");
	return other ? SECTION_OTHER : current;
}

struct pcf_labels *labels_read(struct line_reader *lines)
{
	struct pcf_labels *labels = g_new(struct pcf_labels, 1);
	*labels = (struct pcf_labels){g_string_chunk_new(4096), g_hash_table_new(NULL, NULL),
	                              g_hash_table_new(NULL, NULL),
	                              g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free),
	                              g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)};
#define STATE(name, number, label, ...) g_hash_table_insert(labels->states, GINT_TO_POINTER(number), label);
#include "events/states.def"
#undef STATE

	enum pcf_section section = SECTION_OTHER;
	GHashTable *values = NULL;
	bool has_section = false;
	for (char *line; (line = lines_next(lines));) {
		if (strcmp(line, "EVENT_TYPE") == 0) {
			values = g_hash_table_new(NULL, NULL);
			g_ptr_array_add(labels->value_tables, values);
		}
		has_section |= section != SECTION_OTHER;
		gssize number;
		char *rest = take_number(line, &number);
		if (!rest)
			section = find_section(line, section);
		else if (section == SECTION_TYPES)
			declare_type(labels, rest, values);
		else if (section != SECTION_OTHER)
			g_hash_table_insert(section == SECTION_STATES ? labels->states : values, (void *)number,
			                    g_string_chunk_insert(labels->texts, rest));
	}
	if (lines->file && !has_section)
		tool_say("%s has no label that can be read, so numbers stand in; it must be ASCII or UTF-8.",
		         lines->path);
	return labels;
}

const char *labels_state(const struct pcf_labels *labels, uint32_t state)
{
	return g_hash_table_lookup(labels->states, GUINT_TO_POINTER(state));
}

const char *labels_type(const struct pcf_labels *labels, uint32_t type)
{
	return g_hash_table_lookup(labels->types, GUINT_TO_POINTER(type));
}

const char *labels_value(const struct pcf_labels *labels, uint32_t type, int64_t value)
{
	const char *label = NULL;
	for (const GSList *block = g_hash_table_lookup(labels->values, GUINT_TO_POINTER(type)); block && !label;
	     block = block->next)
		label = g_hash_table_lookup(block->data, (void *)(gssize)value);
	return label;
}

static int compare_types(const void *a, const void *b)
{
	return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

GArray *labels_types(const struct pcf_labels *labels)
{
	GArray *types = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, labels->types);
	for (void *type; g_hash_table_iter_next(&iterator, &type, NULL);)
		g_array_append_vals(types, &(uint32_t){GPOINTER_TO_UINT(type)}, 1);
	g_array_sort(types, compare_types);
	return types;
}

void labels_each_value(const struct pcf_labels *labels, uint32_t type,
                       void (*visit)(void *context, uint32_t type, int64_t value, const char *label), void *context)
{
	for (const GSList *block = g_hash_table_lookup(labels->values, GUINT_TO_POINTER(type)); block;
	     block = block->next) {
		GHashTableIter iterator;
		void *value, *label;
		g_hash_table_iter_init(&iterator, block->data);
		while (g_hash_table_iter_next(&iterator, &value, &label))
			visit(context, type, (gssize)value, label);
	}
}

bool labels_find_type(const struct pcf_labels *labels, const char *label, uint32_t *type)
{
	size_t length = strlen(label);
	int best = 0;
	GHashTableIter iterator;
	void *key, *value;

	g_hash_table_iter_init(&iterator, labels->types);
	while (g_hash_table_iter_next(&iterator, &key, &value)) {
		const char *candidate = value;
		if (g_ascii_strncasecmp(candidate, label, length) != 0)
			continue;
		int match = !candidate[length] ? 2
		                               : g_str_has_prefix(candidate + length, " [") ||
		                                         g_str_has_prefix(candidate + length, " (");
		/* Of types with one label, Paraver takes the highest. */
		if (match > best || (match && match == best && GPOINTER_TO_UINT(key) > *type)) {
			best = match;
			*type = GPOINTER_TO_UINT(key);
		}
	}
	return best;
}
