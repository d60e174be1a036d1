/* merge_notes.h: the notes on what is missing from the trace or was corrected. They are printed, and stored in it. */
#ifndef PARAVER_WRITER_MERGE_NOTES_H
#define PARAVER_WRITER_MERGE_NOTES_H

#include "paraver-writer/messages/matcher.h"

/* Appends one line for each note. */
void merge_notes_write(struct run *run, const struct run_totals *totals, const struct match_counts *matches,
                       struct bytes *text);

#endif
