/* stragglers.h: the records that come too late in a file, sorted by time in bounded memory.
 * Records of one time keep their order. What does not fit goes to a temporary file. */
#ifndef ANALYZER_READ_STRAGGLERS_H
#define ANALYZER_READ_STRAGGLERS_H

#include "analyzer/read/record.h"

struct stragglers *stragglers_new(void);
void stragglers_free(struct stragglers *stragglers);

/* Exits, after saying why, if the temporary file cannot be written. */
void stragglers_add(struct stragglers *stragglers, const struct record *record);

/* Goes to the earliest record. None can be added after this. */
void stragglers_rewind(struct stragglers *stragglers);

/* The next record, if it is earlier than `time`, to be used until the next call; else NULL. */
const struct record *stragglers_next_before(struct stragglers *stragglers, uint64_t time);

#endif
