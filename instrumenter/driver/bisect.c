#include "instrumenter/driver/bisect.h"

/* A group is an array of positions: those of one region's directives, or of one other directive. */
static GPtrArray *list_groups(const struct source_file *source)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_autoptr(GHashTable) by_site = g_hash_table_new(NULL, NULL);
	POINTERS_FOR_EACH (struct hook_site, site, source->sites) {
		if (!site->directive || !(site->directive->traits & POMP))
			continue;
		GArray *group = g_hash_table_lookup(by_site, site->region_begin);
		if (!group) {
			group = g_array_new(false, false, sizeof(size_t));
			g_hash_table_insert(by_site, site, group);
			g_ptr_array_add(groups, group);
		}
		g_array_append_val(group, site->directive->position);
	}
	return groups;
}

static void set_ignored(GHashTable *table, GArray **groups, guint count, bool ignored)
{
	for (GArray **group = groups; group < groups + count; group++)
		VALUES_FOR_EACH (size_t, position, *group)
			if (ignored)
				g_hash_table_add(table, GSIZE_TO_POINTER(*position));
			else
				g_hash_table_remove(table, GSIZE_TO_POINTER(*position));
}

/* On entry these groups are ignored, and at least one of them is known to be rejected. */
static void bisect(const struct bisection *search, GArray **groups, guint count, GArray *found)
{
	if (count == 1) {
		g_array_append_val(found, g_array_index(*groups, size_t, 0));
		return;
	}
	for (guint half = 0; half < 2; half++) {
		GArray **first = groups + (half ? count / 2 : 0);
		guint length = half ? count - count / 2 : count / 2;
		set_ignored(search->ignored, first, length, false);
		if (search->compiles(search->context))
			continue;
		set_ignored(search->ignored, first, length, true);
		bisect(search, first, length, found);
	}
}

GArray *bisect_find_rejected(const struct source_file *source, const struct bisection *search)
{
	g_autoptr(GPtrArray) groups = list_groups(source);
	if (!groups->len)
		return NULL;
	set_ignored(search->ignored, (GArray **)groups->pdata, groups->len, true);
	if (!search->compiles(search->context))
		return NULL;
	GArray *found = g_array_new(false, false, sizeof(size_t));
	bisect(search, (GArray **)groups->pdata, groups->len, found);
	return found;
}
