#include "paraver-writer/index/cursor.h"

#include <string.h>

bool cursor_refill(struct row_cursor *cursor)
{
	const struct spooled_row *row = cursor->row;
	cursor->first_word += (uint32_t)(cursor->next - cursor->start);
	cursor->next = cursor->stop = cursor->start = cursor->buffer;

	for (; cursor->extent < row->extents.count; cursor->extent++, cursor->first_word = 0) {
		const struct row_extent *extent = &row->extents.items[cursor->extent];
		if (cursor->first_word >= extent->words || (cursor->only_messages && !extent->has_messages))
			continue;
		uint32_t left = extent->words - cursor->first_word, room = cursor->buffer_words - CURSOR_SPARE_WORDS;
		size_t bytes = sizeof(uint64_t) * (left < cursor->buffer_words ? left : cursor->buffer_words);
		uint64_t offset = extent->offset + sizeof(uint64_t) * cursor->first_word;
		if (extent->place == PLACE_SYNTHETIC)
			memcpy(cursor->buffer, row->synthetic.items + offset, bytes);
		else
			spooled_process_read(cursor->reader, cursor->process, extent->place, cursor->buffer, bytes,
			                     offset);
		cursor->stop = cursor->buffer + (left < room ? left : room);
		return true;
	}
	return false;
}
