/* record.h: the trace in binary, between a row's words and the text. Workers exchange these. */
#ifndef PARAVER_WRITER_RECORDS_RECORD_H
#define PARAVER_WRITER_RECORDS_RECORD_H

#include <stdbool.h>
#include <stdint.h>

enum record_kind {
	RECORD_STATE,   /* `type` is the state and `value` its end */
	RECORD_EVENT,   /* starts a line */
	RECORD_PAIR,    /* adds to the line before */
	RECORD_MESSAGE, /* the first of three, which a struct message_records describes */
};

struct record {
	uint64_t time;
	int64_t value;
	uint32_t type;
	uint32_t tag; /* lane << 8 | kind */
};

/* The trace is in the order of time, then lane. Each row has a lane for its own records and one for its messages. */
static inline uint32_t record_tag(uint32_t row, enum record_kind kind)
{
	return (2 * row + (kind == RECORD_MESSAGE)) << 8 | kind;
}

static inline enum record_kind record_kind(const struct record *record)
{
	return record->tag & 0xff;
}

static inline uint32_t record_row(const struct record *record)
{
	return record->tag >> 9;
}

typedef unsigned __int128 record_key;
#define RECORD_KEY_MAX (~(record_key)0)

static inline record_key record_key_at(uint64_t time, uint32_t tag)
{
	return (record_key)time << 64 | tag >> 8;
}

static inline record_key record_key_of(const struct record *record)
{
	return record_key_at(record->time, record->tag);
}

/* Three records, each with the logical send as its time and the same tag. */
struct message_records {
	struct record
		send; /* value: the physical send; type: the receiver's row, and the size's bits 32 to 47 above it */
	struct record receive;  /* value: the logical receive; type: the message's tag */
	struct record delivery; /* value: the physical receive; type: the size's low bits */
};

#endif
