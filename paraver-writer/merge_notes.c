#include "paraver-writer/merge_notes.h"

#include <inttypes.h>

static void note_tasks(struct run *run, struct bytes *text, const char *before, uint64_t count, const char *after)
{
	if (count && run->task_count == 1)
		bytes_print(&run->worker.allocator, text, "%s the process%s\n", before, after);
	else if (count)
		bytes_print(&run->worker.allocator, text, "%s %" PRIu64 " of %u ranks%s\n", before, count,
		            run->task_count, after);
}

static void note_count(struct run *run, struct bytes *text, const char *what, uint64_t count)
{
	if (count)
		bytes_print(&run->worker.allocator, text, "%s: %" PRIu64 "\n", what, count);
}

void merge_notes_write(struct run *run, const struct run_totals *totals, const struct match_counts *matches,
                       struct bytes *text)
{
	if (run->task_count < run->rank_count)
		bytes_print(&run->worker.allocator, text, "%u of the run's %u" PARAVER_CHOSEN_NOTE "\n",
		            run->task_count, run->rank_count);
	note_tasks(run, text, PARAVER_CUT_NOTE, totals->killed, " did not reach the end");
	note_tasks(run, text, PARAVER_CUT_NOTE, totals->exited, " ended without MPI_Finalize");
	note_tasks(run, text, PARAVER_CUT_NOTE " recording stopped early on", totals->stopped, "");
	note_tasks(run, text, "the spool of", totals->damaged, " is damaged, and only what could be read is here");
	note_tasks(run, text, PARAVER_LIVE_GONE_NOTE, totals->live_gone,
	           " were in the memory of a node and are missing");
	note_tasks(run, text,
	           run->request->all_ranks_are_here ? "nothing was recorded on" : "the spool has nothing from",
	           totals->absent, "");
	if (matches->unmatched_sends || matches->unmatched_receives)
		bytes_print(&run->worker.allocator, text,
		            PARAVER_UNMATCHED_NOTE ", left out: %" PRIu64 " sends and %" PRIu64 " receives\n",
		            matches->unmatched_sends, matches->unmatched_receives);
	note_count(run, text,
	           PARAVER_UNCERTAIN_NOTE ", since an earlier one with their peer and tag was cancelled, freed or "
	                                  "never completed",
	           matches->uncertain);
	note_count(run, text,
	           PARAVER_DOUBTFUL_NOTE
	           ", since others with their peer and tag were never received, or bypassed the tracer "
	           "through PMPI_ or dlsym",
	           matches->doubtful);
	note_count(run, text, PARAVER_UNMATCHED_NOTE " of which one end was not recorded, left out",
	           matches->half_hidden);
	note_count(run, text, "messages within another MPI call, left out", matches->within_call);
	note_count(run, text,
	           "messages that may have each other's partners, since threads used one peer and tag at the same time",
	           matches->simultaneous);
	note_count(run, text, "clocks were corrected for messages that seemed to arrive before they were sent",
	           matches->early_before);
	note_count(run, text, "arrivals corrected to the time of their send", matches->still_early);
}
