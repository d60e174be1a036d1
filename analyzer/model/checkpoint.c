#include "analyzer/model/checkpoint.h"

enum { SAVED_OF_ROW = offsetof(struct model_row, frames), SAVED_OF_FRAME = offsetof(struct model_frame, visitors) };

static void put(GString *bytes, const void *data, size_t size)
{
	g_string_append_len(bytes, data, (gssize)size);
}

/* The count, and then the first `saved` bytes of each item. */
static void put_items(GString *bytes, const void *items, size_t count, size_t size, size_t saved)
{
	put(bytes, &count, sizeof count);
	for (size_t i = 0; i < count; i++)
		put(bytes, (const char *)items + i * size, saved);
}

static void put_map(GString *bytes, const struct map *map)
{
	put_items(bytes, map->items, map->count, map->item_size, map->item_size);
}

GBytes *checkpoint_save(const struct model *model)
{
	GString *bytes = g_string_new(NULL);
	put(bytes, &model->held_entry, sizeof model->held_entry);
	put_map(bytes, &model->collectives.communicators);
	put_map(bytes, &model->collectives.members);
	for (const struct model_row *row = model->rows; row < model->rows + model->trace->row_count; row++) {
		put(bytes, row, SAVED_OF_ROW);
		put_items(bytes, row->frames.open.items, row->frames.open.count, sizeof(struct model_frame),
		          SAVED_OF_FRAME);
		put(bytes, &row->frames.too_deep, sizeof row->frames.too_deep);
		put_items(bytes, row->message_ends.heap.items, row->message_ends.heap.count, sizeof(struct message_end),
		          sizeof(struct message_end));
	}
	return g_string_free_to_bytes(bytes);
}

struct checkpoint_cursor {
	const char *next;
	size_t left;
	bool failed; /* once it is set, nothing more is taken */
};

static bool take(struct checkpoint_cursor *cursor, void *data, size_t size)
{
	cursor->failed |= size > cursor->left;
	if (cursor->failed)
		return false;
	memcpy(data, cursor->next, size);
	cursor->next += size;
	cursor->left -= size;
	return true;
}

static size_t take_count(struct checkpoint_cursor *cursor)
{
	size_t count = 0;
	take(cursor, &count, sizeof count);
	return count;
}

static void take_map(struct checkpoint_cursor *cursor, struct map *map)
{
	struct map_key key;
	for (size_t count = take_count(cursor); count && take(cursor, &key, sizeof key); count--) {
		struct map_key *item = map_get(map, key.major, key.minor);
		cursor->failed |= !item || !take(cursor, item + 1, map->item_size - sizeof key);
	}
}

static void take_row(struct checkpoint_cursor *cursor, struct model *model, struct model_row *row)
{
	struct model_frame frame;
	struct message_end end;
	take(cursor, row, SAVED_OF_ROW);
	for (size_t count = take_count(cursor); count && take(cursor, &frame, SAVED_OF_FRAME); count--)
		model_reopen(model, row, &frame);
	take(cursor, &row->frames.too_deep, sizeof row->frames.too_deep);
	for (size_t count = take_count(cursor); count && take(cursor, &end, sizeof end); count--) {
		cursor->failed |= end.partner >= model->trace->row_count;
		message_ends_push(&row->message_ends, end);
	}
}

bool checkpoint_restore(struct model *model, GBytes *checkpoint)
{
	struct checkpoint_cursor cursor = {g_bytes_get_data(checkpoint, NULL), g_bytes_get_size(checkpoint), false};
	take(&cursor, &model->held_entry, sizeof model->held_entry);
	take_map(&cursor, &model->collectives.communicators);
	take_map(&cursor, &model->collectives.members);
	for (uint32_t i = 0; i < model->trace->row_count; i++)
		take_row(&cursor, model, &model->rows[i]);
	return !cursor.failed && !cursor.left && model->held_entry.row < model->trace->row_count;
}
