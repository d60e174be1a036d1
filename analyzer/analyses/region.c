#include "analyzer/analyses/region.h"

#include <string.h>

#include "base/map.h"
#include "events/types.h"

enum { MAX_SUGGESTIONS = 8 };

struct region_row {
	uint32_t type; /* of the entry */
	uint32_t depth;
};

struct named_region {
	const struct trace *trace;
	const char *name;
	struct map exact, detailed; /* the types and values whose label is the name, or the name and details */
	GPtrArray *others;
	struct region_row *rows;
};

static void match_label(void *context, uint32_t type, int64_t value, const char *label)
{
	struct named_region *region = context;
	const char *rest = g_str_has_prefix(label, region->name) ? label + strlen(region->name) : NULL;
	if (!value)
		return;
	if (rest && (!*rest || *rest == '(' || g_str_has_prefix(rest, " (") || g_str_has_prefix(rest, " [")))
		map_get(*rest ? &region->detailed : &region->exact, type, (uint64_t)value);
	else if (region->others->len < MAX_SUGGESTIONS && g_strcmp0(label, "Unresolved") != 0 &&
	         g_strcmp0(label, "_NOT_Found") != 0)
		g_ptr_array_add(region->others, (char *)label);
}

struct named_region *region_find(const struct trace *trace, const char *name)
{
	g_autoptr(GPtrArray) others = g_ptr_array_new();
	struct named_region *region = g_new(struct named_region, 1);
	*region = (struct named_region){trace,
	                                name,
	                                MAP_OF(struct map_key, SIZE_MAX),
	                                MAP_OF(struct map_key, SIZE_MAX),
	                                others,
	                                g_new0(struct region_row, trace->row_count)};

	labels_each_value(trace->labels, TYPE_USER_FUNCTION, match_label, region);
	if (!region->exact.count && !region->detailed.count)
		labels_each_value(trace->labels, TYPE_OMP_FUNCTION, match_label, region);
	guint64 value;
	if (!region->exact.count && g_ascii_string_to_unsigned(name, 10, 1, INT64_MAX, &value, NULL))
		map_get(&region->exact, TYPE_USER_FUNCTION, value);
	if (region->exact.count || region->detailed.count)
		return region;

	g_ptr_array_add(others, NULL);
	g_autofree char *list = g_strjoinv("', '", (char **)others->pdata);
	if (*list)
		tool_say("%s has no region '%s'; among those it has are '%s'.", trace->path, name, list);
	else
		tool_say("%s has no region '%s', nor any other with a label.", trace->path, name);
	region_free(region);
	return NULL;
}

void region_free(struct named_region *region)
{
	map_clear(&region->exact);
	map_clear(&region->detailed);
	g_free(region->rows);
	g_free(region);
}

void region_reset(struct named_region *region)
{
	memset(region->rows, 0, region->trace->row_count * sizeof *region->rows);
}

int region_step(struct named_region *region, const struct trace_record *event)
{
	struct region_row *row = &region->rows[event->row];
	if (row->depth) {
		if (event->type == row->type)
			row->depth = event->value ? row->depth + 1 : row->depth - 1;
		return row->depth ? 0 : -1;
	}
	if (!role_is_region(type_role(event->type)) ||
	    !map_find(region->exact.count ? &region->exact : &region->detailed, event->type, (uint64_t)event->value))
		return 0;
	*row = (struct region_row){event->type, 1};
	return 1;
}
