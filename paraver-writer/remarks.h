/* remarks.h: what a merge has to say about the trace: all that is missing from it or was corrected. */
#ifndef PARAVER_WRITER_REMARKS_H
#define PARAVER_WRITER_REMARKS_H

#include "paraver-writer/messages/matcher.h"

/* Over all workers. */
struct census {
	uint64_t killed, exited, stopped, damaged, absent, live_gone; /* tasks */
	uint64_t words, message_ends, doubt_records;
};

/* Counts after run_index, and names each damaged file. */
struct census census_take(struct run *run);

/* Writes one line for each remark. */
void remarks_write(struct run *run, const struct census *census, const struct match_counts *matches,
                   struct bytes *text);

#endif
