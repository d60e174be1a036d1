#include "instrumenter/list.h"

GPtrArray *list_new(void)
{
	return g_ptr_array_new_null_terminated(16, g_free, true);
}

GPtrArray *list_add(GPtrArray *list, ...)
{
	va_list more;
	va_start(more, list);
	for (const char *string; (string = va_arg(more, const char *));)
		g_ptr_array_add(list, g_strdup(string));
	va_end(more);
	return list;
}

GPtrArray *list_extend(GPtrArray *list, const GPtrArray *more)
{
	POINTERS_FOR_EACH (char, string, more)
		list_add(list, string, NULL);
	return list;
}

void list_add_for_linker(GPtrArray *list, const char *word)
{
	if (!strchr(word, ','))
		g_ptr_array_add(list, g_strconcat("-Wl,", word, NULL));
	else
		list_add(list, "-Xlinker", word, NULL);
}

GArray *list_of_values(size_t size, GDestroyNotify clear)
{
	GArray *array = g_array_new(false, false, (guint)size);
	g_array_set_clear_func(array, clear);
	return array;
}

GHashTable *list_table_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

void list_table_add(GHashTable *table, const void *key, void *value)
{
	if (!g_hash_table_contains(table, key))
		g_hash_table_insert(table, (void *)key, g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(table, key), value);
}
