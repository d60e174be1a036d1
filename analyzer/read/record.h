/* record.h: a state, an event or a message, as the reader hands it over. Times are nanoseconds. */
#ifndef ANALYZER_READ_RECORD_H
#define ANALYZER_READ_RECORD_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first three are the format's numbers. A fault stands for a line that Paraver would skip. */
enum trace_record_kind { RECORD_STATE = 1, RECORD_EVENT, RECORD_MESSAGE, RECORD_FAULT };

enum record_fault { FAULT_MALFORMED, FAULT_THREAD, FAULT_CPU, FAULT_TIME, FAULT_BACKWARD_STATE, FAULT_COUNT };

enum { RECORD_LINE_MASK = (1 << 24) - 1 };

struct trace_message {
	uint64_t physical_send, logical_receive, physical_receive;
	int64_t size, tag;
	uint32_t receiver, receiver_cpu;
};

struct trace_record {
	uint64_t time; /* when a state begins; the logical send of a message */
	union {
		uint64_t end;
		int64_t value;
		const struct trace_message *message; /* lasts as long as the record */
	};
	uint32_t row; /* from 0, across the whole trace; a message's sender */
	union {
		uint32_t state, type, fault;
	};
	uint32_t cpu;
	uint8_t kind;
	unsigned line : 24; /* within its block. The events of one line are consecutive records */
};

/* Whether the record is a further event of the line that `previous` is on. */
static inline bool record_continues_line(const struct trace_record *record, const struct trace_record *previous)
{
	return record->kind == RECORD_EVENT && previous->kind == RECORD_EVENT && record->line == previous->line &&
	       record->row == previous->row && record->time == previous->time;
}

/* Consecutive rows. */
struct row_range {
	uint32_t first, count;
};

#define EVERY_ROW ((struct row_range){0, UINT32_MAX})

/* The records that a reading hands over. Messages are of all rows. */
struct record_filter {
	unsigned kinds; /* a bit for each */
	struct row_range rows;
};

#define EVERY_RECORD ((struct record_filter){~0U, EVERY_ROW})

static inline bool record_filter_keeps(struct record_filter filter, unsigned kind, uint32_t row)
{
	return filter.kinds >> kind & 1 && (row - filter.rows.first < filter.rows.count || kind == RECORD_MESSAGE);
}

static inline bool record_filter_keeps_all(struct record_filter filter)
{
	return filter.kinds == ~0U && filter.rows.count == UINT32_MAX;
}

typedef void record_visitor(void *context, const struct trace_record *records, size_t count);

/* Consecutive lines of a file. */
struct record_block {
	struct trace_record *records;
	size_t count;
	uint64_t first_line;
	const struct file_place *place; /* NULL if it was not asked for, or if reading cannot start here */
	GBytes *dictionary;             /* what goes with that place */
	uint32_t lines;
	bool regular;         /* in time order and without faults */
	uint64_t reach;       /* the latest time in any record, a state's end included */
	int64_t applications; /* the events that begin the application, minus those that end it */
};

#endif
