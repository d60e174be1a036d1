/* late_records.h: the records that come later in a file than their times demand, sorted by time in bounded memory.
 * Records of equal time keep their order. Each function exits, after saying why, if the temporary file fails. */
#ifndef ANALYZER_READ_LATE_RECORDS_H
#define ANALYZER_READ_LATE_RECORDS_H

#include "analyzer/read/record.h"
#include "base/sorter.h"

/* Starts as zeros. After the last is added, sorter_rewind goes to the earliest; sorter_close frees them. */
struct late_records {
	struct sorter sorter;
	struct trace_record current;
	struct trace_message message;
};

void late_records_add(struct late_records *late, const struct trace_record *record);

/* The next record if it is earlier than `time`, else NULL. It lasts until the next call. */
const struct trace_record *late_records_next_before(struct late_records *late, uint64_t time);

#endif
