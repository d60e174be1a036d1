#include "analyzer/model/checkpoint.h"

enum { SAVED_OF_ROW = offsetof(struct model_row, frames), SAVED_OF_FRAME = offsetof(struct model_frame, visitors) };

/* The same functions save and restore, so that the two cannot disagree. */
struct checkpoint_stream {
	GString *saved; /* NULL when restoring */
	const char *next;
	size_t left;
	bool failed; /* once it is set, nothing more is copied */
};

static bool copy(struct checkpoint_stream *stream, void *data, size_t size)
{
	if (stream->saved)
		return g_string_append_len(stream->saved, data, (gssize)size);
	if ((stream->failed |= size > stream->left))
		return false;
	memcpy(data, stream->next, size);
	stream->next += size;
	stream->left -= size;
	return true;
}

static size_t copy_count(struct checkpoint_stream *stream, size_t count)
{
	return copy(stream, &count, sizeof count) ? count : 0;
}

static void copy_map(struct checkpoint_stream *stream, struct map *map)
{
	for (size_t i = 0, count = copy_count(stream, map->count); i < count && !stream->failed; i++) {
		struct map_key key = stream->saved ? *(struct map_key *)map_at(map, i) : (struct map_key){0};
		struct map_key *item = copy(stream, &key, sizeof key) ? map_get(map, key.major, key.minor) : NULL;
		stream->failed |= !item || !copy(stream, item + 1, map->item_size - sizeof key);
	}
}

static void copy_row(struct checkpoint_stream *stream, struct model *model, struct model_row *row)
{
	struct model_frame frame;
	struct call_message end;
	copy(stream, row, SAVED_OF_ROW);
	for (size_t i = 0, count = copy_count(stream, row->frames.open.count); i < count && !stream->failed; i++)
		if (copy(stream, stream->saved ? &row->frames.open.items[i] : &frame, SAVED_OF_FRAME) && !stream->saved)
			model_reopen(model, row, &frame);
	copy(stream, &row->frames.too_deep, sizeof row->frames.too_deep);
	for (size_t i = 0, count = copy_count(stream, row->messages.heap.count); i < count && !stream->failed; i++) {
		if (copy(stream, stream->saved ? &row->messages.heap.items[i] : &end, sizeof end) && !stream->saved) {
			stream->failed = end.partner >= model->trace->row_count;
			call_messages_push(&row->messages, end);
		}
	}
}

static void copy_model(struct checkpoint_stream *stream, struct model *model)
{
	copy(stream, &model->held_entry, sizeof model->held_entry);
	copy_map(stream, &model->collectives.communicators);
	copy_map(stream, &model->collectives.members);
	for (uint32_t i = 0; i < model->trace->row_count; i++)
		copy_row(stream, model, &model->rows[i]);
}

GBytes *checkpoint_save(struct model *model)
{
	struct checkpoint_stream stream = {.saved = g_string_new(NULL)};
	copy_model(&stream, model);
	return g_string_free_to_bytes(stream.saved);
}

bool checkpoint_restore(struct model *model, GBytes *checkpoint)
{
	struct checkpoint_stream stream = {.next = g_bytes_get_data(checkpoint, NULL),
	                                   .left = g_bytes_get_size(checkpoint)};
	copy_model(&stream, model);
	return !stream.failed && !stream.left && model->held_entry.row < model->trace->row_count;
}
