/* device_queue.h: a queue or stream of an accelerator in the trace. Finished commands come late and in any order; they
 * are sorted and written to the queue's row, and those that overlap to further rows, each numbered a million higher.
 * One thread at a time uses a queue, and has acquired its own row or has none. */
#ifndef RUNTIME_DEVICES_COMMON_DEVICE_QUEUE_H
#define RUNTIME_DEVICES_COMMON_DEVICE_QUEUE_H

#include <limits.h>

#include "base/array.h"
#include "runtime/core/record/thread.h"

enum { DEVICE_MOST_ROWS = 32, DEVICE_MOST_WAITING = 8192 };

struct device_launch {
	uint64_t ticks; /* 0: not known, so no line is drawn */
	uint32_t row;
};

struct device_command {
	uint64_t start_ns, end_ns; /* on the device's clock, which decides order and overlap */
	uint64_t start, end;       /* in ticks */
	struct device_launch launch;
	uint32_t frames[2]; /* definitions; the second may be 0 */
	uint32_t note;      /* likewise */
	uint64_t bytes;     /* shown on the line */
	struct device_value {
		uint32_t type; /* 0: none */
		int64_t value;
	} values[2];
};

struct device_queue {
	char device[32];
	uint32_t number, order;
	uint64_t opened;
	struct device_row {
		struct thread *thread;
		uint64_t end_ns, end;
	} rows[DEVICE_MOST_ROWS];
	uint32_t row_count;
	ARRAY(struct device_command) waiting;
	bool unsorted;
};

/* Opens the first row, named by `format`, the number, a dash and the host. Queues are shown in the order of their opening. */
void device_queue_open(struct device_queue *queue, uint64_t ticks, uint32_t number, const char *format, ...)
	PRINTF_LIKE(4);

/* Keeps a command until it is written. When too many are waiting, the older half is written. */
void device_queue_add(struct device_queue *queue, const struct device_command *command);

/* Writes the commands that started by `ticks`. None is shown before its launch. */
void device_queue_write(struct device_queue *queue, uint64_t ticks);

/* Says, in a message and in the trace, that the trace lacks `count` of `what`. Does nothing for 0. */
void device_report_missing(uint64_t count, const char *what);

#endif
