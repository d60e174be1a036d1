/* record.h: the trace's records in binary. Players make them from spool words, workers exchange them, and the formatter
 * turns them into text. */
#ifndef PARAVER_WRITER_RECORD_H
#define PARAVER_WRITER_RECORD_H

#include <stdbool.h>
#include <stdint.h>

enum merge_record_kind {
	MERGE_RECORD_STATE,   /* `type` is the state and `value` its end */
	MERGE_RECORD_EVENT,   /* starts a line */
	MERGE_RECORD_PAIR,    /* adds to the line before */
	MERGE_RECORD_MESSAGE, /* the first of three, which a struct message_records describes */
};

struct merge_record {
	uint64_t time;
	int64_t value;
	uint32_t type;
	uint32_t tag; /* lane << 8 | kind */
};

/* Records sort by time, then by lane. Row N has lane 2N for its states and events, and lane 2N + 1 for its messages. */
static inline uint32_t record_tag(uint32_t row, enum merge_record_kind kind)
{
	return (2 * row + (kind == MERGE_RECORD_MESSAGE)) << 8 | kind;
}

static inline enum merge_record_kind record_kind(const struct merge_record *record)
{
	return record->tag & 0xff;
}

static inline uint32_t record_row(const struct merge_record *record)
{
	return record->tag >> 9;
}

typedef unsigned __int128 record_key;
#define RECORD_KEY_MAX (~(record_key)0)

static inline record_key record_key_at(uint64_t time, uint32_t tag)
{
	return (record_key)time << 64 | tag >> 8;
}

static inline record_key record_key_of(const struct merge_record *record)
{
	return record_key_at(record->time, record->tag);
}

/* Three records, each with the logical send as its time and the same tag. */
struct message_records {
	struct merge_record send; /* value: the physical send; type: the size's bits 32-47 << 16 | the receiver's row */
	struct merge_record receive;  /* value: the logical receive; type: the message's tag */
	struct merge_record delivery; /* value: the physical receive; type: the size's bits 0-31 */
};

#endif
