#include "analyzer/analyses/region.h"
#include "analyzer/read/labels.h"

#include <string.h>

#include "base/map.h"
#include "tools-common/tool.h"

enum { MAX_SUGGESTIONS = 8 };

struct named_region {
	const char *name;
	struct map exact, detailed; /* the types and values whose label is the name, or the name and details */
	GPtrArray *others;          /* labels to suggest, while the name is being looked up */

	bool *is_inside; /* for each row */
	unsigned slot;
	region_visitor *visit;
	void *context;
};

bool region_label_matches(const char *label, const char *name)
{
	const char *rest = g_str_has_prefix(label, name) ? label + strlen(name) : NULL;
	return rest && (!*rest || *rest == '(' || g_str_has_prefix(rest, " (") || g_str_has_prefix(rest, " ["));
}

static void match_label(void *context, uint32_t type, int64_t value, const char *label)
{
	struct named_region *region = context;
	if (!value)
		return;
	if (region_label_matches(label, region->name))
		map_get(label[strlen(region->name)] ? &region->detailed : &region->exact, type, (uint64_t)value);
	else if (region->others->len < MAX_SUGGESTIONS && g_strcmp0(label, "Unresolved") != 0 &&
	         g_strcmp0(label, "_NOT_Found") != 0)
		g_ptr_array_add(region->others, (char *)label);
}

static struct map *values_of(struct named_region *region)
{
	return region->exact.count ? &region->exact : &region->detailed;
}

struct named_region *region_find(const struct trace *trace, const char *name)
{
	g_autoptr(GPtrArray) others = g_ptr_array_new();
	struct named_region *region = g_new(struct named_region, 1);
	*region = (struct named_region){name, MAP_OF(struct map_key, SIZE_MAX), MAP_OF(struct map_key, SIZE_MAX),
	                                .others = others};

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

struct named_region *region_find_any(const struct trace *trace, char *const *names)
{
	struct named_region *all = region_find(trace, *names);
	while (all && *++names) {
		struct named_region *more = region_find(trace, *names);
		if (!more) {
			region_free(all);
			return NULL;
		}
		MAP_EACH (const struct map_key, value, values_of(more))
			map_get(values_of(all), value->major, value->minor);
		region_free(more);
	}
	return all;
}

const char *region_name(const struct named_region *region)
{
	return region->name;
}

void region_free(struct named_region *region)
{
	map_clear(&region->exact);
	map_clear(&region->detailed);
	g_free(region);
}

static enum model_interest follow(G_GNUC_UNUSED void *context, uint32_t type, G_GNUC_UNUSED bool on_device)
{
	return role_is_region(type_role(type)) ? FOLLOW_FRAMES : FOLLOW_NOTHING;
}

/* A frame's data is whether it took its row into the region. */
static void enter(void *context, const struct model_row *row, struct model_frame *frame)
{
	struct named_region *region = context;
	frame->data[region->slot] =
		!region->is_inside[row->index] && map_find(values_of(region), frame->type, (uint64_t)frame->value);
	if (frame->data[region->slot]) {
		region->is_inside[row->index] = true;
		region->visit(region->context, row->index, frame->entered, true);
	}
}

static void leave(void *context, const struct model_row *row, const struct model_frame *frame, uint64_t time)
{
	struct named_region *region = context;
	if (frame->data[region->slot]) {
		region->is_inside[row->index] = false;
		region->visit(region->context, row->index, time, false);
	}
}

void region_attach(struct named_region *region, struct model *model, region_visitor *visit, void *context)
{
	region->is_inside = model_alloc(model, model->trace->row_count * sizeof *region->is_inside);
	region->visit = visit;
	region->context = context;
	region->slot = model_take_slot(model);
	model_add_visitor(model, (struct model_visitor){region, .interest = follow, .enter = enter, .leave = leave});
}
