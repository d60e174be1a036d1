#include "instrumenter/driver/misplaced.h"

/* A suspect is an array of positions: those of one region's directives, or of one other directive. */
static GPtrArray *list_suspects(const struct source *source)
{
	GPtrArray *suspects = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_autoptr(GHashTable) by_site = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < source->sites->len; i++) {
		struct site *site = source->sites->pdata[i];
		if (!site->directive || !(site->directive->traits & POMP))
			continue;
		GArray *suspect = g_hash_table_lookup(by_site, site->region_begin);
		if (!suspect) {
			suspect = g_array_new(false, false, sizeof(size_t));
			g_hash_table_insert(by_site, site, suspect);
			g_ptr_array_add(suspects, suspect);
		}
		g_array_append_val(suspect, site->directive->position);
	}
	return suspects;
}

static void set_ignored(GHashTable *table, GArray **suspects, guint count, bool ignored)
{
	for (GArray **suspect = suspects; suspect < suspects + count; suspect++)
		for (guint i = 0; i < (*suspect)->len; i++) {
			void *key = GSIZE_TO_POINTER(g_array_index(*suspect, size_t, i));
			if (ignored)
				g_hash_table_add(table, key);
			else
				g_hash_table_remove(table, key);
		}
}

/* The suspects are ignored, and the file does not compile with all of them. */
static void bisect(const struct misplaced_search *search, GArray **suspects, guint count, GArray *found)
{
	if (count == 1) {
		g_array_append_val(found, g_array_index(*suspects, size_t, 0));
		return;
	}
	for (guint half = 0; half < 2; half++) {
		GArray **first = suspects + (half ? count / 2 : 0);
		guint length = half ? count - count / 2 : count / 2;
		set_ignored(search->ignored, first, length, false);
		if (search->compiles(search->context))
			continue;
		set_ignored(search->ignored, first, length, true);
		bisect(search, first, length, found);
	}
}

GArray *misplaced_find(const struct source *source, const struct misplaced_search *search)
{
	g_autoptr(GPtrArray) suspects = list_suspects(source);
	if (!suspects->len)
		return NULL;
	set_ignored(search->ignored, (GArray **)suspects->pdata, suspects->len, true);
	if (!search->compiles(search->context))
		return NULL;
	GArray *found = g_array_new(false, false, sizeof(size_t));
	bisect(search, (GArray **)suspects->pdata, suspects->len, found);
	return found;
}
