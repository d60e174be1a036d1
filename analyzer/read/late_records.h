/* late_records.h: the records that come too late in a file, sorted by time in bounded memory.
 * Records of one time keep their order. What does not fit goes to a temporary file. */
#ifndef ANALYZER_READ_LATE_RECORDS_H
#define ANALYZER_READ_LATE_RECORDS_H

#include "analyzer/read/record.h"

struct late_records *late_records_new(void);
void late_records_free(struct late_records *late_records);

/* Exits, after saying why, if the temporary file cannot be written. */
void late_records_add(struct late_records *late_records, const struct trace_record *record);

/* Goes to the earliest record. None can be added after this. */
void late_records_rewind(struct late_records *late_records);

/* The next record, if it is earlier than `time`, to be used until the next call; else NULL. */
const struct trace_record *late_records_next_before(struct late_records *late_records, uint64_t time);

#endif
