#include "analyzer/viewer/pyramid.h"

#include "analyzer/read/append.h"

struct pyramid_summary {
	struct pyramid_shape shape;
	uint64_t first_root;
	struct blob values, tiles, last_receives;
};

int pyramid_find_view(const struct pyramid_shape *shape, const struct view_options *view)
{
	for (uint32_t i = 0; i < shape->view_count; i++)
		if (shape->views[i].kind == view->kind && shape->views[i].type == view->type &&
		    shape->views[i].row == view->row)
			return (int)i;
	return -1;
}

#define SAVE(file, array) blob_append_deflated(file, (array).items, (array).count * sizeof *(array).items)

struct blob pyramid_save(const struct pyramid *pyramid)
{
	struct blob_file *file = &pyramid->index->file;
	struct pyramid_summary summary = {pyramid->shape, .first_root = pyramid->first_root};
	summary.values =
		blob_append_deflated(file, pyramid->values.items, pyramid->values.count * sizeof(struct map_key));
	summary.tiles = SAVE(file, pyramid->tiles);
	summary.last_receives = SAVE(file, pyramid->last_receives);
	return blob_append(file, &summary, sizeof summary);
}

void pyramid_start_empty(struct pyramid *pyramid, struct trace_index *index)
{
	*pyramid = (struct pyramid){index, .values = tally_values()};
	*ARRAY_APPEND(pyramid->tiles) =
		(struct pyramid_tile){.last = (uint32_t)index->checkpoints.count - 1, .earliest_reading = UINT64_MAX};
	while (pyramid->last_receives.count < index->checkpoints.count)
		*ARRAY_APPEND(pyramid->last_receives) = UINT64_MAX;
}

bool pyramid_load(struct pyramid *pyramid, struct trace_index *index)
{
	g_autoptr(GBytes) bytes =
		index->extra.size == sizeof(struct pyramid_summary) ? index_blob(index, index->extra, false) : NULL;
	const struct pyramid_summary *summary = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
	g_autoptr(GBytes) values = summary ? index_blob(index, summary->values, true) : NULL;
	g_autoptr(GBytes) tiles = values ? index_blob(index, summary->tiles, true) : NULL;
	g_autoptr(GBytes) last_receives = tiles ? index_blob(index, summary->last_receives, true) : NULL;
	if (!last_receives) {
		pyramid_start_empty(pyramid, index);
		return false;
	}

	*pyramid = (struct pyramid){index, summary->shape, tally_values(), .first_root = summary->first_root};
	BYTES_EACH (struct map_key, value, values)
		map_get(&pyramid->values, value->major, value->minor);
	BYTES_EACH (struct pyramid_tile, tile, tiles)
		*ARRAY_APPEND(pyramid->tiles) = *tile;
	BYTES_EACH (uint64_t, time, last_receives)
		*ARRAY_APPEND(pyramid->last_receives) = *time;
	return true;
}

void pyramid_clear(struct pyramid *pyramid)
{
	map_clear(&pyramid->values);
	g_free(pyramid->tiles.items);
	g_free(pyramid->last_receives.items);
	*pyramid = (struct pyramid){0};
}
