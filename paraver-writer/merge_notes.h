/* merge_notes.h: what a merge has to say about the trace: all that is missing from it or was corrected. */
#ifndef PARAVER_WRITER_MERGE_NOTES_H
#define PARAVER_WRITER_MERGE_NOTES_H

#include "paraver-writer/messages/matcher.h"

/* Writes one line for each remark. */
void merge_notes_write(struct run *run, const struct run_totals *totals, const struct match_counts *matches,
                       struct bytes *text);

#endif
