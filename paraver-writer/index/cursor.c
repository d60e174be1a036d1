#include "paraver-writer/index/cursor.h"

#include <string.h>

void cursor_open(struct cursor *cursor, struct process_reader *reader, struct process *process, const struct row *row,
                 uint64_t *buffer, uint32_t buffer_words)
{
	*cursor = (struct cursor){.buffer_words = buffer_words, .row = row, .process = process, .reader = reader};
	cursor->next = cursor->stop = cursor->start = cursor->buffer = buffer;
}

bool cursor_refill(struct cursor *cursor)
{
	const struct row *row = cursor->row;
	cursor->first_word += (uint32_t)(cursor->next - cursor->start);
	cursor->next = cursor->stop = cursor->start = cursor->buffer;

	for (; cursor->piece < row->pieces.count; cursor->piece++, cursor->first_word = 0) {
		const struct piece *piece = &row->pieces.items[cursor->piece];
		if (cursor->first_word >= piece->words || (cursor->only_messages && !piece->has_messages))
			continue;
		uint32_t left = piece->words - cursor->first_word, room = cursor->buffer_words - CURSOR_SPARE_WORDS;
		size_t bytes = sizeof(uint64_t) * (left < cursor->buffer_words ? left : cursor->buffer_words);
		uint64_t offset = piece->offset + sizeof(uint64_t) * cursor->first_word;
		if (piece->place == PLACE_MADE_UP)
			memcpy(cursor->buffer, row->made_up.items + offset, bytes);
		else
			process_read(cursor->reader, cursor->process, piece->place, cursor->buffer, bytes, offset);
		cursor->stop = cursor->buffer + (left < room ? left : room);
		return true;
	}
	return false;
}
